# SPDX-License-Identifier: GPL-3.0-or-later
"""What is to be done about one workload. Check mode prints a Plan, and a real run carries it out."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from .._bundle import clean
from .._model import images, names
from .._model.bundle import Revision, Workload
from .._model.changes import Change
from .._model.objects import Object, annotation, controls, dig, label, uid
from .._model.traffic import resolve
from . import metadata
from .numbering import Numbering
from .settings import Settings
from .site import Site


class Order(Enum):
    NONE = "nothing differs"
    PLAIN = "create the Service, and let Knative make its one Revision"
    UPDATE = "add older Revisions, then change traffic and metadata"
    HOLD = "keep the Configuration apart from its Service while it is filled"


@dataclass
class Plan:
    # With the names that its Revisions have at the target; so are all names below.
    workload: Workload
    site: Site
    settings: Settings
    order: Order
    # The Service or Configuration as we write it.
    head: Object
    # The backup's name to the target's.
    names: dict[str, str]
    found: dict[str, Object]
    filled: dict[str, Object]
    tail: list[str]
    numbering: Numbering
    template_changes: list[Change]
    parks: bool = False
    # The Route keeps following the latest Revision, so that Knative's gradual rollout moves the traffic.
    gradual: bool = False
    # The Service is cluster-local until its private tags are labelled.
    shielded: bool = False
    exposed: list[str] = field(default_factory=list)

    @property
    def is_service(self) -> bool:
        return self.workload.kind == "Service"

    @property
    def missing(self) -> list[Revision]:
        return [revision for revision in self.workload.revisions if revision.name not in self.found]

    @property
    def renamed(self) -> dict[str, str]:
        guessed = {revision.name for revision in self.workload.revisions if revision.name_guessed}
        return {old: new for old, new in self.names.items() if new not in guessed}

    @property
    def named_targets(self) -> list[str]:
        return list(dict.fromkeys(t["revisionName"] for t in self.workload.targets if t.get("revisionName")))

    @property
    def follows_latest(self) -> bool:
        return not self.is_service or self.workload.has_latest_target

    @property
    def routed(self) -> set[str]:
        """The Revisions that Knative will mark active."""
        return {*self.named_targets, *([self.tail[0], self.tail[-1]] if self.follows_latest else [])}

    @property
    def guarded(self) -> set[str]:
        """Unrouted, but "pending" to the end: a strict collector takes a "reserve" one before it is the latest."""
        unrouted = {self.tail[0], self.tail[-1]} - self.routed
        eager = {revision.name for revision in self.workload.revisions if has_min_scale(revision)}
        return unrouted if self.settings.start_pods else unrouted - eager

    def traffic(self, site: Site) -> list[Object]:
        """The final split. A Revision that was broken at the source may work here, and is then the latest."""
        return resolve(self.workload.targets, site.latest_ready if site.latest_ready in self.tail else self.tail[0])


def traffic_differs(workload: Workload, head: Object) -> bool:
    return resolve(dig(head, "spec", "traffic") or [], "") != resolve(workload.targets, "")


def owner_labels(name: str, service: Object | None, configuration: Object | None) -> dict[str, str]:
    labels = {names.CONFIGURATION: name, names.CONFIGURATION_UID: uid(configuration)}
    return labels | ({names.SERVICE: name, names.SERVICE_UID: uid(service)} if service else {})


def revision_changes(result: Plan, name: str) -> list[Change]:
    """What must change on a Revision that is at the target."""
    site, obj = result.site, result.found.get(name) or result.site.revisions.get(name)
    if obj is None:
        return []
    labels = owner_labels(result.workload.name, site.service, site.configuration)
    labels[names.GENERATION] = str(result.numbering.labels[name])
    changes = [] if controls(site.configuration, obj) else [Change("owner", None, result.workload.name)]
    changes += [
        Change(f"metadata.labels[{k}]", label(obj, k) or None, v) for k, v in labels.items() if label(obj, k) != v
    ]
    if is_left_pending(obj) and name not in result.routed:
        changes.append(Change(f"metadata.labels[{names.ROUTING_STATE}]", "pending", "reserve"))
    if name in result.found:
        changes += authored_changes(result.workload.revision(name), obj)
    return changes


def is_left_pending(obj: Object) -> bool:
    """By an import: Knative stamps each state that it sets."""
    return label(obj, names.ROUTING_STATE) == "pending" and not annotation(obj, names.ROUTING_STATE_MODIFIED)


def has_min_scale(revision: Revision) -> bool:
    return any(revision.annotations.get(key, "").strip("0") for key in names.MIN_SCALE)


def authored_changes(revision: Revision, obj: Object) -> list[Change]:
    has = clean.revision(obj)
    pairs = (("labels", revision.labels, has.labels), ("annotations", revision.annotations, has.annotations))
    return [
        Change(f"metadata.{section}[{key}]", found.get(key), value)
        for section, wanted, found in pairs
        for key, value in metadata.authored(wanted).items()
        if found.get(key) != value
    ]


def pinned_images(revision: Revision, settings: Settings) -> list[str]:
    """For each container the digest to run in place of its image, or ""; nothing where there is none."""
    pairs = zip(images.of(revision.spec), revision.digests, strict=False)
    pins = [digest if digest and "@" not in image else "" for image, digest in pairs]
    return pins if settings.pin_digests and any(pins) else []
