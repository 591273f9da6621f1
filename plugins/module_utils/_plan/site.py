# SPDX-License-Identifier: GPL-3.0-or-later
"""What the target has under one Service's name."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from .._model import names
from .._model.objects import Object, annotation, condition, dig, generation_label, label, template_of
from .._model.traffic import resolve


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
        return {name: generation_label(obj) for name, obj in self.revisions.items()}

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
        return condition(self.service, "ConfigurationsReady").get("reason") == "NotOwned"
