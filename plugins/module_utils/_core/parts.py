# SPDX-License-Identifier: GPL-3.0-or-later
"""The objects that a cluster or a file has under one Service's name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from . import names
from .changes import is_within
from .objects import Object, annotation, condition, controls, dig, generation_label, is_current, label, template_of
from .traffic import resolve


@dataclass(frozen=True)
class ServiceParts:
    """A Service, its Configuration, its Route and its Revisions, as Knative stores them. Any may be missing."""

    service: Object | None = None
    configuration: Object | None = None
    route: Object | None = None
    # By name. At a target, those that Knative takes for this Configuration's: by their label, whoever owns them.
    revisions: Mapping[str, Object] = field(default_factory=dict)
    # At a target, every Revision of the namespace, since their names are shared.
    namespace_revisions: Mapping[str, Object] = field(default_factory=dict)
    # At a target, the core Services that the Route has made, where they were read.
    core_services: Mapping[str, Object] = field(default_factory=dict)

    @property
    def service_or_configuration(self) -> Object | None:
        return self.service or self.configuration

    def of_kind(self, kind: str) -> Object | None:
        return self.service if kind == "Service" else self.configuration

    def find(self, revision: str) -> Object | None:
        return self.namespace_revisions.get(revision) or self.revisions.get(revision)

    @property
    def generation(self) -> int:
        return int(dig(self.configuration, "metadata", "generation") or 0)

    @property
    def latest_ready(self) -> str | None:
        return dig(self.configuration, "status", "latestReadyRevisionName") or None

    @property
    def generation_labels(self) -> dict[str, int | None]:
        return {name: generation_label(obj) for name, obj in self.revisions.items()}

    @property
    def template_revision(self) -> str | None:
        """The Revision that Knative takes for the template's."""
        template, numbers = template_of(self.configuration), self.generation_labels
        if name := dig(template, "metadata", "name"):
            fits = name in numbers and (
                numbers[name] == self.generation or self.revisions[name]["spec"] == template["spec"]
            )
            return name if fits else None
        return next((name for name, number in sorted(numbers.items()) if number == self.generation), None)

    @property
    def hold(self) -> str | None:
        """The mark of the import that holds the Configuration."""
        return annotation(self.configuration, names.HOLD) or None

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
        return any(entry.get("reason") == "RolloutInProgress" for entry in conditions)

    @property
    def is_not_owned(self) -> bool:
        """Whether the Service reports that its Configuration is not its own."""
        return condition(self.service, "ConfigurationsReady").get("reason") == "NotOwned"

    @property
    def templates_agree(self) -> bool:
        """Whether the Configuration has the Service's template, so that no deploy is on its way from one to the other.

        Once config-defaults gains an entry, any write adds it to the Service, and Knative leaves the Configuration be.
        """
        service, configuration = self.service, self.configuration
        if service is None or configuration is None:
            return service is None and configuration is not None
        if template_of(service) == template_of(configuration):
            return True
        newest = [dig(obj, "status", "latestCreatedRevisionName") for obj in (service, configuration)]
        return (
            controls(service, configuration)
            and is_current(service)
            and is_current(configuration)
            and newest[0] == newest[1]
            and condition(service, "ConfigurationsReady").get("status") == condition(configuration).get("status")
            and is_within(template_of(configuration), template_of(service))
        )


def private_addresses(route: Object) -> dict[str, str]:
    """For each tag whose address is cluster-local, its core Service's name. The untagged address is ""."""
    urls = {target["tag"]: target.get("url") for target in dig(route, "status", "traffic") or [] if target.get("tag")}
    hosts = {
        tag: str(url).partition("://")[2].split(".") for tag, url in {**urls, "": dig(route, "status", "url")}.items()
    }
    return {tag: host[0] for tag, host in hosts.items() if host[2:3] == ["svc"]}
