# SPDX-License-Identifier: GPL-3.0-or-later
"""Decide what to do about one workload. Pure: check mode prints this plan, and a real run carries it out."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from itertools import pairwise

from .._bundle import clean, images, names
from .._bundle.model import Object, Revision, Workload, dig, resolve
from .._errors import KnopsError
from . import compare, invariant, matching, metadata, numbering, ownership, visibility
from .compare import Change, Defaults
from .numbering import Numbering
from .ownership import Conflict
from .settings import Settings
from .site import Site, annotation, controls, label, template_of, uid

# Each generation costs one request.
MOST_GENERATIONS = 100_000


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
        return not self.is_service or any(not target.get("revisionName") for target in self.workload.targets)

    @property
    def routed(self) -> set[str]:
        """The Revisions that Knative will mark active."""
        return {*self.named_targets, *([self.tail[0], self.tail[-1]] if self.follows_latest else [])}

    @property
    def adopts_early(self) -> bool:
        """A new Route waits for its Revisions by itself, unless another one could pass for the latest meanwhile."""
        alone = len(self.numbering.labels) == 1
        return self.is_service and self.site.route is None and (alone or not self.follows_latest)

    def traffic(self, site: Site) -> list[Object]:
        """The final split. A Revision that was broken at the source may work here, and is then the latest."""
        return resolve(self.workload.targets, site.latest_ready if site.latest_ready in self.tail else self.tail[0])


def plan(source: Workload, site: Site, settings: Settings, defaults: Defaults) -> Plan:
    ownership.refuse_leaving(site, [revision.name for revision in source.revisions])
    matches = matching.match(source, site, settings, defaults)
    new_names = matching.target_names(source, site, matches, rename=settings.on_conflict == "rename")
    workload = matching.renamed(source, new_names)
    _refuse_conflicts(workload, site, settings, defaults, matches)
    found = {new_names.get(name, name): obj for name, obj in matches.found.items()}
    filled = {new_names.get(name, name): spec for name, spec in defaults.specs.items()}

    existing = site.head(workload.kind) or (None if site.is_parked else site.configuration)
    changes = compare.template_changes(workload, existing, defaults) if existing else []
    tail = numbering.tail_of(workload)
    kept = None if changes or not existing else _kept_numbers(workload, site, found, tail)
    shielded = visibility.needs_shield(workload, site)
    head = _head(workload, None if changes else existing, defaults, bool(existing), shielded)
    result = Plan(
        workload, site, settings, Order.HOLD, head, new_names, found, filled, tail, kept or Numbering({}, 0), changes
    )
    result.shielded, result.exposed = shielded, visibility.exposed(workload, site)
    if kept and _is_whole(workload, site):
        result.order = Order.UPDATE if _differs(result) else Order.NONE
    elif _is_plain(result):
        result.order, result.numbering = Order.PLAIN, Numbering({tail[0]: 1}, 1)
    elif not kept:
        _renumber(result)
    if result.order is not Order.NONE and (live := site.head(workload.kind)) and (manager := ownership.manager(live)):
        raise Conflict(
            f"{manager} manages the {workload.kind} at the target, and would undo the restore while it runs. "
            'Take it out of there first, or set on_conflict to "skip".'
        )
    return result


def _refuse_conflicts(
    workload: Workload, site: Site, settings: Settings, defaults: Defaults, matches: matching.Matches
) -> None:
    is_kin = any(controls(site.configuration, obj) for obj in matches.found.values()) or bool(
        site.configuration and not compare.template_changes(workload, site.configuration, defaults)
    )
    if strangers := ownership.strangers(workload, site, is_kin):
        raise Conflict(
            f"{'; '.join(strangers)}. Remove that, restore under another name with name_map, "
            'or set on_conflict to "skip".'
        )
    if matches.collisions and settings.on_conflict != "rename":
        reasons = [f"Revision {name} at the target {why}" for name, why in matches.foreign.items()]
        for name, ((what, has, wanted), *_more) in matches.differing.items():
            reasons.append(f"Revision {name} exists on the target with another {what} ({has}, the backup has {wanted})")
        raise Conflict(
            f'{"; ".join(reasons)}. Set on_conflict to "rename" to restore it under a new name, or to "skip".'
        )


def _head(workload: Workload, unchanged: Object | None, defaults: Defaults, exists: bool, shielded: bool) -> Object:
    manifest, template = workload.manifest, workload.template
    if unchanged:
        template = template_of(unchanged)
    elif defaults.template and (exists or workload.kind != "Service"):
        # Some defaults are filled in only on creation, and we write this template by an update.
        name = {"name": name} if (name := dig(template, "metadata", "name")) else {}
        own = {key: value for key, value in compare.template_metadata(defaults.template).items() if key != "name"}
        template = {"metadata": own | name, "spec": defaults.template["spec"]}
    stored = compare.pod(workload, (template if unchanged else defaults.template or template)["spec"])
    fingerprint = compare.fingerprint(workload.template["spec"], annotation(manifest, names.FINGERPRINT), stored)
    head = {**manifest, "spec": {**manifest["spec"], "template": template}}
    head = metadata.with_entries(head, "annotations", {names.FINGERPRINT: fingerprint})
    if shielded:
        head = metadata.with_entries(head, "labels", {names.VISIBILITY: visibility.CLUSTER_LOCAL})
    return metadata.signed(head)


def _kept_numbers(workload: Workload, site: Site, found: dict[str, Object], tail: list[str]) -> Numbering | None:
    """The labels if the Configuration can stay at its generation, else None."""
    if not site.configuration or site.is_parked or invariant.faults(site):
        return None
    if site.service and template_of(site.service) != template_of(site.configuration):
        return None
    numbers = {name: number or 0 for name, number in site.numbers.items()}
    current = invariant.template_revision(site)
    if not all(name in found and name in numbers for name in tail) or current is None:
        return None
    if current != tail[-1]:
        # A SinkBinding's injection has made one more Revision of the same template.
        injected = compare.pod(workload, site.revisions[current]["spec"])
        if not workload.sink_bound or injected != compare.pod(workload, template_of(site.configuration)["spec"]):
            return None
        tail.append(current)
    missing = {r.name: r.generation for r in workload.revisions if r.name not in numbers}
    if site.latest_ready not in tail:
        in_order = all(numbers[older] < numbers[newer] for older, newer in pairwise(tail))
        on_top = all(number < numbers[tail[0]] for name, number in numbers.items() if name not in tail)
        if missing or not (in_order and on_top):
            return None
    added = numbering.fit_below(missing, numbers, min(numbers[name] for name in tail))
    return None if added is None else Numbering(numbers | added, site.generation)


def _is_whole(workload: Workload, site: Site) -> bool:
    if site.is_held or workload.kind != "Service":
        return not site.is_held
    return controls(site.service, site.configuration) and (site.route is None or controls(site.service, site.route))


def _differs(result: Plan) -> bool:
    existing = result.site.head(result.workload.kind) or {}
    return bool(
        result.missing
        or result.exposed
        or metadata.differences(existing, result.head)
        or traffic_differs(result.workload, existing)
        or any(revision_changes(result, name) for name in result.numbering.labels)
    )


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
    if name in result.found:
        changes += authored_changes(result.workload.revision(name), obj)
    return changes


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


def _is_plain(result: Plan) -> bool:
    workload, site, revision = result.workload, result.site, result.workload.revisions[0]
    own = compare.template_metadata(workload.template)
    return (
        result.is_service
        and not (site.service or site.configuration or site.route or site.revisions or result.found)
        and (len(workload.revisions), workload.generation) == (1, 1)
        and not site.find(names.generated_name(workload.name, 2))
        and revision.name == own.get("name", names.generated_name(workload.name, 1))
        and (revision.spec, revision.labels) == (workload.template["spec"], own.get("labels", {}))
        and metadata.authored(revision.annotations) == own.get("annotations", {})
        and not (pinned_images(revision, result.settings) or result.renamed)
        and result.settings.start_pods
    )


def _renumber(result: Plan) -> None:
    workload, site = result.workload, result.site
    wanted = {revision.name: revision.generation for revision in workload.revisions}

    def is_taken(generation: int) -> bool:
        name = names.generated_name(workload.name, generation)
        return name in wanted or site.find(name) is not None

    def from_(least: int) -> Numbering:
        return numbering.number(wanted, result.tail, site.numbers, max(least, workload.generation), is_taken)

    result.gradual = _is_gradual(result)
    result.numbering = from_(site.generation + 1)
    result.parks = _must_park(result)
    if result.parks and not site.is_parked:
        result.numbering = from_(site.generation + 2)
    # Parked at a generation that a Revision carries, Knative would already look for the latest ready one.
    if result.parks and result.gradual and result.numbering.generation - 1 in result.numbering.labels.values():
        result.numbering = from_(result.numbering.generation + 1)
    if result.numbering.generation - site.generation > MOST_GENERATIONS:
        raise KnopsError(
            f"its Configuration would have to count up to generation {result.numbering.generation}, and the limit is "
            f"{MOST_GENERATIONS:,} steps. Check the generations in the backup."
        )


def _must_park(result: Plan) -> bool:
    """Whether one change of the template cannot take the Configuration to its generation, or not safely."""
    site, labels = result.site, result.numbering.labels
    now, then = template_of(site.configuration), result.head["spec"]["template"]
    if not site.configuration or site.is_parked or result.numbering.generation > site.generation + 1 or now == then:
        return True
    if (name := dig(now, "metadata", "name")) and name == dig(then, "metadata", "name"):
        return True
    numbers = site.numbers
    moved = {name: number for name, number in labels.items() if numbers.get(name) != number}
    if invariant.template_revision(site) in moved or site.latest_ready in moved:
        return True
    return result.gradual and any((numbers.get(site.latest_ready) or 0) <= n <= site.generation for n in moved.values())


def _is_gradual(result: Plan) -> bool:
    site, workload = result.site, result.workload
    if not result.is_service:
        return site.configuration is not None
    old, new = resolve(dig(site.route, "spec", "traffic") or [], ""), resolve(workload.targets, "")
    following = [[target for target in targets if not target["revision"]] for targets in (old, new)]
    if not site.served or not following[0] or following[0] != following[1]:
        return False
    # What an interrupted run left above the counter could pass for the latest on the way up.
    if any((number or 0) > site.generation for number in site.numbers.values()):
        return False
    durations = [annotation(obj, key) for obj in (result.head, site.service) for key in names.ROLLOUT_DURATION]
    if any(durations):
        return any(duration.strip("0smh") for duration in durations)
    return old == new if result.settings.rollouts is None else result.settings.rollouts
