# SPDX-License-Identifier: GPL-3.0-or-later
"""Which of the candidates for deletion must stay, and why. In doubt, a candidate stays."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...._core.bundle import Bundle, Workload
from ...._core.objects import SERVING_GROUP, Key, Object, is_being_deleted
from ...._kinds import api, handler_of, include_word
from ...._kinds.conventions import is_service
from ...._kinds.pods import references
from ...._kinds.route import ALWAYS
from ...._kinds.service_account import is_default_account
from ...._references import calls, edges
from ...._references.graph import Graph
from ...drift import comparison, ownership
from .inventory import Inventory
from .removal import DeletionCandidate, KeepReason, KeptObject, RemovalPlan

_BY_HAND = "Delete it by hand if it is no longer needed"


@dataclass(frozen=True)
class RemovalContext:
    inventory: Inventory
    # With "state: absent" the source still has these objects, so they stay with any Service that they belong with.
    is_absent: bool = False
    # What the run restores before it deletes, as the target will then have it.
    coming_workloads: Collection[Workload] = ()
    coming_objects: Mapping[Key, Object] = field(default_factory=dict)
    replaced: Collection[Key] = ()

    @cached_property
    def coming(self) -> Graph:
        """All objects as the restore leaves them, and the workloads that it writes."""
        return Graph((self.inventory.around | dict(self.coming_objects)).values(), self.coming_workloads)


def candidate_at(inventory: Inventory, key: Key) -> DeletionCandidate:
    kind = inventory.kinds[key.group, key.kind]
    return DeletionCandidate(kind, inventory.objects[key], inventory.services.get(key), inventory.workloads.get(key))


def choose_deletions(
    candidates: Collection[Key], context: RemovalContext, known: Iterable[KeptObject] = ()
) -> RemovalPlan:
    """known are those that stay for reasons which the inventory does not show."""
    to_delete = {key: candidate_at(context.inventory, key) for key in sorted(candidates)}
    kept = {entry.candidate.key: entry for entry in known}
    kept |= {key: entry for key in to_delete if key not in kept and (entry := reason_in_itself(to_delete[key]))}
    # What is kept keeps what it uses in its turn.
    while True:
        to_delete = {key: entry for key, entry in to_delete.items() if key not in kept}
        needed = _needed(to_delete.keys(), context)
        more = {key: found for key, entry in to_delete.items() if (found := _for_others(entry, needed, context))}
        if not more:
            break
        kept |= more
    return RemovalPlan(
        deletions=to_delete,
        after=_order(to_delete, context.inventory),
        kept=kept,
        namespaces=frozenset(key.namespace for key in context.inventory.objects),
        missed=tuple(_missed(to_delete, context)),
    )


def reason_in_itself(entry: DeletionCandidate) -> KeptObject | None:
    key, found, parts = entry.key, entry.found, entry.parts
    if is_being_deleted(found):
        return KeptObject(
            entry, KeepReason.BLOCKED, "it is being deleted already", "If it stays, look at its finalizers"
        )
    if not handler_of(key).prunable:
        return KeptObject(entry, KeepReason.BY_HAND, f"an import never deletes a {key.kind}", _BY_HAND)
    if is_default_account(key):
        return KeptObject(entry, KeepReason.IN_USE, "every namespace needs it")
    if parts and parts.is_held:
        return KeptObject(
            entry, KeepReason.BLOCKED, "an import holds it", "Let that import end, or run with release_holds"
        )
    if manager := ownership.manager(found) if parts or not _has_service_as_owner(found) else None:
        return KeptObject(entry, KeepReason.CHANGED, f"{manager} manages it at the target", _BY_HAND)
    if comparison.was_changed(found, parts):
        return KeptObject(entry, KeepReason.CHANGED, "somebody has changed it at the target", _BY_HAND)
    return None


def _has_service_as_owner(obj: Object) -> bool:
    owners = obj["metadata"].get("ownerReferences") or []
    return any(ref.get("controller") and str(ref.get("apiVersion")).startswith(SERVING_GROUP) for ref in owners)


def _needed(to_delete: Collection[Key], context: RemovalContext) -> dict[Key, Key]:
    """All that is used by something that stays, each with one such user."""
    inventory, coming = context.inventory, context.coming
    going = inventory.with_dependents({*to_delete, *context.replaced, *inventory.abandoned})
    staying = [key for key in inventory.workloads if key not in going]
    objects = [key for key in coming.objects if key not in going or key in context.coming_objects]
    needed: dict[Key, Key] = {}
    for key, obj in inventory.objects.items():
        if api.REVISION.has(key) and key not in going:
            needed |= {use.key: key for use in references(obj["spec"], key.namespace)}
    for graph, users in ((coming, objects), (inventory.graph, staying), (coming, list(coming.workloads))):
        for key in users:
            needed |= dict.fromkeys(_kept_alive_by(key, graph), key)
    if context.is_absent:
        needed = _belonging([inventory.workloads[key] for key in staying], inventory) | needed
    return needed


def _kept_alive_by(key: Key, graph: Graph) -> list[Key]:
    if workload := graph.workloads.get(key):
        own = {revision.name for revision in workload.revisions}
        routed = {target["revisionName"] for target in workload.targets if target.get("revisionName")}
        borrowed = [api.REVISION.key(key.namespace, name) for name in routed - own]
        return [*graph.uses(key), *graph.sends_to(key), *graph.selected_by(key), *borrowed]
    # A Trigger does not keep its Service alive, but a Route does keep the Revisions that it serves.
    is_route = include_word(graph.objects[key]) == ALWAYS
    return [*graph.uses(key), *(target for target in graph.sends_to(key) if is_route or not is_service(target))]


def _belonging(workloads: list[Workload], inventory: Inventory) -> dict[Key, Key]:
    """What only include_kinds takes, such as a NetworkPolicy, belongs with every Service of its namespace."""
    resident = {workload.namespace: workload.key for workload in workloads}
    further = (key for key, obj in inventory.around.items() if not include_word(obj))
    found = {key: resident[key.namespace] for key in further if key.namespace in resident}
    return found | {key: workload.key for workload in workloads for key in inventory.graph.belonging([workload])}


def _for_others(entry: DeletionCandidate, needed: Mapping[Key, Key], context: RemovalContext) -> KeptObject | None:
    key, inventory = entry.key, context.inventory
    if user := needed.get(key):
        reason = KeepReason.BLOCKED if entry.workload else KeepReason.IN_USE
        return KeptObject(entry, reason, f"{user} still needs it")
    if cause := next(losses(entry, needed, inventory), None):
        return KeptObject(entry, KeepReason.BLOCKED, cause, _BY_HAND)
    unseen = [
        kind
        for kind in (api.SERVICE_ACCOUNT.name, api.DOMAIN_MAPPING.name)
        if (kind, key.namespace) in inventory.unreadable
    ]
    if api.SECRET.has(key) and unseen:
        return KeptObject(entry, KeepReason.BY_HAND, f"a {unseen[0]} may use it, and we may not list those", _BY_HAND)
    return None


def losses(entry: DeletionCandidate, needed: Mapping[Key, Key], inventory: Inventory) -> Iterator[str]:
    """Kubernetes deletes what an object owns along with it. These must not go that way."""
    for owned in inventory.owned_by(entry.key):
        obj = inventory.objects[owned]
        if not handler_of(owned).prunable:
            yield f"it owns {owned}, which would be deleted with it"
        elif owned in needed:
            yield f"it owns {owned}, which {needed[owned]} still needs"
        elif owned in inventory.around and comparison.was_changed(obj):
            yield f"it owns {owned}, which somebody has changed at the target"
    mounts_claim = entry.workload and any(map(api.VOLUME_CLAIM.has, inventory.graph.uses(entry.key)))
    if (mounts_claim or api.STATEFUL_SET.has(entry.key)) and (
        api.VOLUME_CLAIM.name,
        entry.key.namespace,
    ) in inventory.unreadable:
        yield "it may own a volume claim, and we may not list those"


def why_not_replace(key: Key, context: RemovalContext) -> str | None:
    entry = candidate_at(context.inventory, key)
    if kept := reason_in_itself(entry):
        return kept.cause
    needed = _needed([key], context) | dict.fromkeys(context.coming_objects, key)
    return next(losses(entry, needed, context.inventory), None)


def _order(to_delete: Mapping[Key, DeletionCandidate], inventory: Inventory) -> dict[Key, list[Key]]:
    """What sends requests or events to a Service goes before it, and what it uses goes after it."""
    graph = inventory.graph
    after: dict[Key, list[Key]] = {key: [] for key in to_delete}
    for key, entry in to_delete.items():
        if entry.workload:
            used = [*_kept_alive_by(key, graph), *(o for o in inventory.owned_by(key) if not graph.sends_to(o))]
        else:
            used = [*graph.uses(key), *graph.sends_to(key)]
        for other in {*used, *graph.workloads_at(filter(is_service, used))} & to_delete.keys() - {key}:
            after[other].append(key)
    return after


def _missed(to_delete: Mapping[Key, DeletionCandidate], context: RemovalContext) -> Iterator[str]:
    inventory = context.inventory
    behind = {a: entry for entry in to_delete.values() if entry.workload for a in edges.addresses(entry.workload)}
    if not behind:
        return
    going = inventory.with_dependents({*to_delete, *inventory.abandoned})
    objects = {key: obj for key, obj in inventory.around.items() if key not in going} | dict(context.coming_objects)
    # Old Revisions that serve nothing call nobody, so the templates stand for them.
    workloads = {key: replace(w, revisions=[]) for key, w in inventory.workloads.items() if key not in going}
    workloads |= {workload.key: workload for workload in context.coming_workloads}
    hosts = calls.hosts(Bundle(list(workloads.values()), list(objects.values())))
    addressed = {key: [host.key for host in named] for key, named in hosts.items()}
    addressed |= {key: edges.points_at(obj) for key, obj in objects.items()}
    for key, addresses in sorted(addressed.items()):
        for title in sorted({behind[address].title for address in addresses if address in behind}):
            yield f"{key} stays and still has the address of {title}, which goes"
