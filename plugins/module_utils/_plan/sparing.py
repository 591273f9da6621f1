# SPDX-License-Identifier: GPL-3.0-or-later
"""Of what a run may consider deleting, what must stay. In doubt it stays."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from .._bundle import calls, uses
from .._kinds import handler_of, include_word
from .._kinds.route import ALWAYS
from .._model.bundle import Bundle, Workload
from .._model.objects import SERVING_GROUP, Key, Object, key_of
from . import ownership, provenance
from .inventory import Inventory
from .removal import Made, Reason, Removal, Spared

_CLAIM = "PersistentVolumeClaim"
_BY_HAND = "Delete it by hand if it is no longer needed"


@dataclass(frozen=True)
class Situation:
    inventory: Inventory
    # With "state: absent" the source still has these objects, so they stay with any Service that they belong with.
    is_absent: bool = False
    # What the run restores before it deletes, as the target will then have it.
    coming_workloads: Collection[Workload] = ()
    coming_objects: Mapping[Key, Object] = field(default_factory=dict)
    replaced: Collection[Key] = ()


def made(inventory: Inventory, key: Key) -> Made:
    kind = inventory.kinds[key.group, key.kind]
    return Made(kind, inventory.objects[key], inventory.services.get(key), inventory.workloads.get(key))


def sift(candidates: Collection[Key], situation: Situation, known: Iterable[Spared] = ()) -> Removal:
    """known are those that stay for reasons which the inventory does not show."""
    doomed = {key: made(situation.inventory, key) for key in sorted(candidates)}
    spared = {entry.made.key: entry for entry in known}
    spared |= {key: entry for key in doomed if key not in spared and (entry := in_itself(doomed[key]))}
    # What is spared keeps what it uses in its turn.
    while True:
        doomed = {key: entry for key, entry in doomed.items() if key not in spared}
        needed = _needed(doomed.keys(), situation)
        more = {key: found for key, entry in doomed.items() if (found := _for_others(entry, needed, situation))}
        if not more:
            break
        spared |= more
    return Removal(
        deletions=doomed,
        after=_order(doomed, situation.inventory),
        spared=spared,
        namespaces=frozenset(key.namespace for key in situation.inventory.objects),
        missed=tuple(_missed(doomed, situation)),
    )


def in_itself(entry: Made) -> Spared | None:
    key, found, parts = entry.key, entry.found, entry.parts
    if found["metadata"].get("deletionTimestamp"):
        return Spared(entry, Reason.BLOCKED, "it is being deleted already", "If it stays, look at its finalizers")
    if not handler_of(key).prunable:
        return Spared(entry, Reason.BY_HAND, f"an import never deletes a {key.kind}", _BY_HAND)
    if (key.kind, key.name) == ("ServiceAccount", "default"):
        return Spared(entry, Reason.IN_USE, "every namespace needs it")
    if parts and parts.is_held:
        return Spared(entry, Reason.BLOCKED, "an import holds it", "Let that import end, or run with release_holds")
    if manager := ownership.manager(found) if parts or not _has_service_as_owner(found) else None:
        return Spared(entry, Reason.CHANGED, f"{manager} manages it at the target", _BY_HAND)
    if provenance.workload_was_changed(parts, key.kind) if parts else provenance.object_was_changed(found):
        return Spared(entry, Reason.CHANGED, "somebody has changed it at the target", _BY_HAND)
    return None


def _has_service_as_owner(obj: Object) -> bool:
    owners = obj["metadata"].get("ownerReferences") or []
    return any(ref.get("controller") and str(ref.get("apiVersion")).startswith(SERVING_GROUP) for ref in owners)


def _needed(doomed: Collection[Key], situation: Situation) -> dict[Key, Key]:
    """All that is used by something that stays, each with one such user."""
    inventory = situation.inventory
    going = inventory.with_dependents({*doomed, *situation.replaced, *inventory.abandoned})
    workloads = [*(w for key, w in inventory.workloads.items() if key not in going), *situation.coming_workloads]
    objects = {key: obj for key, obj in inventory.around.items() if key not in going} | dict(situation.coming_objects)
    bindings = [obj for obj in inventory.around.values() if obj["kind"] == "SinkBinding"]
    needed: dict[Key, Key] = {}
    for key, obj in inventory.objects.items():
        if key[:2] == (SERVING_GROUP, "Revision") and key not in going:
            needed |= {use.key: key for use in uses.references(obj["spec"], key.namespace)}
    for key, obj in objects.items():
        needed |= dict.fromkeys(_used_by_object(obj), key)
    for workload in workloads:
        needed |= dict.fromkeys(_used_by_workload(workload, bindings), workload.key)
    if situation.is_absent:
        needed = _belonging(workloads, inventory) | needed
    return needed


def _used_by_object(obj: Object) -> list[Key]:
    """A Trigger does not keep its Service alive, but a Route does keep the Revisions that it serves."""
    targets = uses.points_at(obj)
    kept = targets if include_word(obj) == ALWAYS else [key for key in targets if not uses.is_service(key)]
    return [*uses.needs(obj), *kept]


def _used_by_workload(workload: Workload, bindings: list[Object]) -> list[Key]:
    own = {revision.name for revision in workload.revisions}
    routed = {target["revisionName"] for target in workload.targets if target.get("revisionName")}
    return [
        # An index without objects gives what the pods name, and the Brokers that they send to.
        *uses.Index().keys([workload]),
        *(key_of(binding) for binding in bindings if uses.binds(binding, workload)),
        *(Key(SERVING_GROUP, "Revision", workload.namespace, name) for name in routed - own),
    ]


def _belonging(workloads: list[Workload], inventory: Inventory) -> dict[Key, Key]:
    """What only include_kinds takes, such as a NetworkPolicy, belongs with every Service of its namespace."""
    index = uses.Index(inventory.around.values())
    resident = {workload.namespace: workload.key for workload in workloads}
    further = (key for key, obj in inventory.around.items() if not include_word(obj))
    found = {key: resident[key.namespace] for key in further if key.namespace in resident}
    return found | {key: workload.key for workload in workloads for key in index.keys([workload])}


def _for_others(entry: Made, needed: Mapping[Key, Key], situation: Situation) -> Spared | None:
    key, inventory = entry.key, situation.inventory
    if user := needed.get(key) or (_channel_user(key, needed) if key.kind.endswith("Channel") else None):
        reason = Reason.BLOCKED if entry.workload else Reason.IN_USE
        return Spared(entry, reason, f"{user} still needs it")
    if cause := next(losses(entry, needed, inventory), None):
        return Spared(entry, Reason.BLOCKED, cause, _BY_HAND)
    unseen = [kind for kind in ("ServiceAccount", "DomainMapping") if (kind, key.namespace) in inventory.unreadable]
    if key.kind == "Secret" and unseen:
        return Spared(entry, Reason.BY_HAND, f"a {unseen[0]} may use it, and we may not list those", _BY_HAND)
    return None


def _channel_user(key: Key, needed: Mapping[Key, Key]) -> Key | None:
    """A Channel's URL does not say of which kind the Channel is."""
    return next((user for used, user in needed.items() if used[2:] == key[2:] and "Channel" in used.kind), None)


def losses(entry: Made, needed: Mapping[Key, Key], inventory: Inventory) -> Iterator[str]:
    """Kubernetes deletes what an object owns along with it. These must not go that way."""
    for owned in inventory.owned_by(entry.key):
        obj = inventory.objects[owned]
        if not handler_of(owned).prunable:
            yield f"it owns {owned}, which would be deleted with it"
        elif owned in needed:
            yield f"it owns {owned}, which {needed[owned]} still needs"
        elif owned in inventory.around and provenance.object_was_changed(obj):
            yield f"it owns {owned}, which somebody has changed at the target"
    mounts_claim = entry.workload and any(use.key.kind == _CLAIM for use in uses.pod_uses(entry.workload))
    if (mounts_claim or entry.key.kind == "StatefulSet") and (_CLAIM, entry.key.namespace) in inventory.unreadable:
        yield "it may own a volume claim, and we may not list those"


def why_not_replace(key: Key, situation: Situation) -> str | None:
    entry = made(situation.inventory, key)
    if spared := in_itself(entry):
        return spared.cause
    needed = _needed([key], situation) | dict.fromkeys(situation.coming_objects, key)
    return next(losses(entry, needed, situation.inventory), None)


def _order(doomed: Mapping[Key, Made], inventory: Inventory) -> dict[Key, list[Key]]:
    """What sends requests or events to a Service goes before it, and what it uses goes after it."""
    behind = {a: key for key, entry in doomed.items() if entry.workload for a in uses.addresses(entry.workload)}
    bindings = [entry.found for key, entry in doomed.items() if key.kind == "SinkBinding"]
    after: dict[Key, list[Key]] = {key: [] for key in doomed}
    for key, entry in doomed.items():
        if entry.workload:
            owned = [other for other in inventory.owned_by(key) if other in doomed]
            pointers = [other for other in owned if uses.points_at(doomed[other].found)]
            used = [*_used_by_workload(entry.workload, bindings), *(o for o in owned if o not in pointers)]
        else:
            used = [*uses.needs(entry.found), *uses.points_at(entry.found)]
        for other in {behind.get(address, address) for address in used} & doomed.keys() - {key}:
            after[other].append(key)
    return after


def _missed(doomed: Mapping[Key, Made], situation: Situation) -> Iterator[str]:
    inventory = situation.inventory
    behind = {a: entry for entry in doomed.values() if entry.workload for a in uses.addresses(entry.workload)}
    if not behind:
        return
    going = inventory.with_dependents({*doomed, *inventory.abandoned})
    objects = {key: obj for key, obj in inventory.around.items() if key not in going} | dict(situation.coming_objects)
    # Old Revisions that serve nothing call nobody, so the templates stand for them.
    workloads = {key: replace(w, revisions=[]) for key, w in inventory.workloads.items() if key not in going}
    workloads |= {workload.key: workload for workload in situation.coming_workloads}
    hosts = calls.hosts(Bundle(list(workloads.values()), list(objects.values())))
    addressed = {key: [host.key for host in named] for key, named in hosts.items()}
    addressed |= {key: uses.points_at(obj) for key, obj in objects.items()}
    for key, addresses in sorted(addressed.items()):
        for title in sorted({behind[address].title for address in addresses if address in behind}):
            yield f"{key} stays and still has the address of {title}, which goes"
