# SPDX-License-Identifier: GPL-3.0-or-later
"""What the target has under one Service's name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from .._bundle import clean, names
from .._bundle.model import Object, dig, resolve


def uid(obj: Object | None) -> str:
    return str(dig(obj, "metadata", "uid") or "")


def label(obj: Object | None, key: str) -> str:
    return str(dig(obj, "metadata", "labels", key) or "")


def annotation(obj: Object | None, key: str) -> str:
    return str(dig(obj, "metadata", "annotations", key) or "")


def template_of(obj: Object | None) -> Object:
    return dig(obj, "spec", "template") or {}


def controls(owner: Object | None, obj: Object | None) -> bool:
    return bool(owner and obj and dig(clean.controller(obj), "uid") == uid(owner))


def is_ready(obj: Object | None) -> bool:
    return bool(obj and clean.condition(obj).get("status") == "True" and clean.is_current(obj))


def same_split(one: list[Object], other: list[Object]) -> bool:
    """A Route's status adds up the targets that name one Revision and tag."""

    def shares(split: list[Object]) -> Counter[tuple[str, str | None]]:
        found: Counter[tuple[str, str | None]] = Counter()
        for target in split:
            found[target["revision"], target["tag"]] += target["percent"]
        return found

    return dict(shares(one)) == dict(shares(other))


@dataclass(frozen=True)
class Site:
    service: Object | None = None
    configuration: Object | None = None
    route: Object | None = None
    # Those that Knative takes for this Configuration's: by their label, whoever owns them.
    revisions: dict[str, Object] = field(default_factory=dict)
    # Finds any Revision of the namespace.
    find: Callable[[str], Object | None] = field(default_factory=lambda: lambda _name: None)
    # The Route's core Services, where they were read.
    addresses: dict[str, Object] = field(default_factory=dict)

    def head(self, kind: str) -> Object | None:
        return self.service if kind == "Service" else self.configuration

    @property
    def generation(self) -> int:
        return int(dig(self.configuration, "metadata", "generation") or 0)

    @property
    def latest_ready(self) -> str:
        return str(dig(self.configuration, "status", "latestReadyRevisionName") or "")

    @property
    def numbers(self) -> dict[str, int | None]:
        return {name: clean.generation_label(obj) for name, obj in self.revisions.items()}

    @property
    def hold(self) -> str:
        return annotation(self.configuration, names.HOLD)

    @property
    def is_parked(self) -> bool:
        return bool(label(template_of(self.configuration), names.PARKED))

    @property
    def is_held(self) -> bool:
        return bool(self.hold or annotation(self.service, names.HOLD) or self.is_parked)

    @property
    def served(self) -> list[Object]:
        """The split that the Route was last able to set up."""
        return resolve(dig(self.route, "status", "traffic") or [], "")

    @property
    def is_rolling_out(self) -> bool:
        conditions = dig(self.route, "status", "conditions") or []
        return any(condition.get("reason") == "RolloutInProgress" for condition in conditions)

    @property
    def is_not_owned(self) -> bool:
        """Whether the Service reports that its Configuration is not its own."""
        return clean.condition(self.service, "ConfigurationsReady").get("reason") == "NotOwned"
