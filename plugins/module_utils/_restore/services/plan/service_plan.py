# SPDX-License-Identifier: GPL-3.0-or-later
"""What is to be done about one workload. Check mode prints a ServicePlan, and a real run carries it out."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from ...._backup import clean
from ...._core import image_names, names
from ...._core.bundle import Revision, Workload
from ...._core.changes import Change
from ...._core.objects import Object, annotation, controls, label, uid
from ...._core.parts import ServiceParts
from ...._core.traffic import resolve
from ...drift import metadata
from ...drift.comparison import traffic_differs
from ...settings import Settings
from ...target.state import KnativeSettings
from .compare import Defaults
from .numbering import Numbering


class Order(Enum):
    NONE = "nothing differs"
    PLAIN = "create the Service, and let Knative make its one Revision"
    UPDATE = "add older Revisions, then change traffic and metadata"
    HOLD = "keep the Configuration apart from its Service while it is filled"


@dataclass(frozen=True)
class ServicePlan:
    # What it was planned from, so that it can be planned again when the target moves.
    source: Workload
    parts: ServiceParts
    settings: Settings
    defaults: Defaults
    knative: KnativeSettings

    # With the names that its Revisions have at the target; so are all names below.
    workload: Workload
    order: Order
    # The Service, or the Configuration that no Service owns, as we write it.
    manifest: Object
    # Each Revision that has another name at the target, by its name in the backup.
    names: dict[str, str]
    # Those of its Revisions that the target has.
    found: dict[str, Object]
    # The Revisions that Knative may take for the latest ready one, oldest first. The last is the template's.
    latest_candidates: list[str]
    numbering: Numbering
    template_changes: list[Change]
    # The private tags that lack their label at the target, and whether the Service is cluster-local until they have it.
    exposed: list[str]
    starts_cluster_local: bool
    # The manifest once the private tags have their label.
    final_manifest: Object
    # Only its URL at the source showed it to be private, and it gets the label that keeps it so.
    gets_private_label: bool = False
    # All is right but the record of its origin and of what deploys it.
    only_record: bool = False
    # Somebody has changed it since an import wrote it.
    changed_at_target: bool = False

    @property
    def latest_ready(self) -> str:
        return self.latest_candidates[0]

    @property
    def latest_created(self) -> str:
        return self.latest_candidates[-1]

    @property
    def changes_what_serves(self) -> bool:
        existing = self.parts.of_kind(self.workload.kind) or {}
        return bool(self.template_changes or self.missing or traffic_differs(self.workload, existing))

    def backup_name(self, revision: str) -> str:
        return next((old for old, new in self.names.items() if new == revision), revision)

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
        return {*self.named_targets, *([self.latest_ready, self.latest_created] if self.follows_latest else [])}

    @property
    def kept_pending(self) -> set[str]:
        """Unrouted, but "pending" to the end: a strict collector takes a "reserve" one before it is the latest."""
        unrouted = {self.latest_ready, self.latest_created} - self.routed
        eager = {revision.name for revision in self.workload.revisions if has_min_scale(revision)}
        return unrouted if self.settings.start_pods else unrouted - eager

    def starts_pod(self, revision: str) -> bool:
        return self.settings.start_pods and self.backup_name(revision) not in self.defaults.without_pod

    def traffic(self, parts: ServiceParts) -> list[Object]:
        """The final split. A Revision that was broken at the source may work here, and is then the latest."""
        latest = parts.latest_ready if parts.latest_ready in self.latest_candidates else None
        return resolve(self.workload.targets, latest or self.latest_ready)


def owner_labels(name: str, service: Object | None, configuration: Object | None) -> dict[str, str]:
    labels = {names.CONFIGURATION: name, names.CONFIGURATION_UID: uid(configuration)}
    return labels | ({names.SERVICE: name, names.SERVICE_UID: uid(service)} if service else {})


def revision_changes(plan: ServicePlan, name: str) -> list[Change]:
    """What must change on a Revision that is at the target."""
    parts, obj = plan.parts, plan.found.get(name) or plan.parts.revisions.get(name)
    if obj is None:
        return []
    labels = owner_labels(plan.workload.name, parts.service, parts.configuration)
    labels[names.GENERATION] = str(plan.numbering.labels[name])
    changes = [] if controls(parts.configuration, obj) else [Change("owner", None, plan.workload.name)]
    changes += label_changes(obj, labels)
    if is_left_pending(obj) and name not in plan.routed:
        changes.append(Change(f"metadata.labels[{names.ROUTING_STATE}]", "pending", "reserve"))
    if name in plan.found:
        changes += authored_changes(plan.workload.revision(name), obj)
    return changes


def label_changes(obj: Object, labels: dict[str, str]) -> list[Change]:
    return [Change(f"metadata.labels[{k}]", label(obj, k) or None, v) for k, v in labels.items() if label(obj, k) != v]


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
    pairs = zip(image_names.of(revision.spec), revision.digests, strict=False)
    pins = [digest if digest and "@" not in image else "" for image, digest in pairs]
    return pins if settings.pin_digests and any(pins) else []
