# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan what a run deletes. The target is read and asked, and nothing is written."""

from __future__ import annotations

from dataclasses import replace

from .._cluster import kinds
from .._kinds import handler_of
from .._model.objects import Key, Object, key_of
from .._model.problem import Effect, Problem
from .._plan import removal_scope, sparing
from .._plan.import_plan import ImportPlan
from .._plan.inventory import Inventory
from .._plan.object_plan import updated
from .._plan.removal import Reason, Removal, Spared
from .._plan.settings import Settings
from .._plan.sparing import Situation
from .._source import presence
from .._target import inventory as inventories
from .._target.target import Target
from .._transform.wanted import Wanted


def with_pruning(plan: ImportPlan, target: Target, source: Object | None) -> ImportPlan:
    """source is the connection to a live source."""
    if why := plan.wanted.why_nothing_is_covered:
        return plan.with_problems([Problem(Effect.WARNS, f"Nothing is pruned, since {why}")])
    coming = Situation(
        Inventory(),
        coming_workloads=[service.workload for service in plan.services.values()],
        coming_objects={k: updated(o.found, o.wanted) if o.found else o.wanted for k, o in plan.objects.items()},
        replaced=plan.removal.replaced,
    )
    removal, unchecked = leftovers(plan.wanted, target, plan.settings, source, coming)
    plan = replace(plan, removal=replace(removal, replaced=plan.removal.replaced))
    return plan.with_problems(Problem(Effect.WARNS, f"Not looked for, and so not pruned: {text}") for text in unchecked)


def leftovers(
    wanted: Wanted, target: Target, settings: Settings, source: Object | None, coming: Situation
) -> tuple[Removal, list[str]]:
    """What imports made and the source no longer has, and where we could not look for it."""
    if wanted.covered is None or wanted.why_nothing_is_covered:
        return Removal(), []
    ours, unchecked = _of_origin(wanted, target, settings.origin)
    # Most runs find nothing, and need not read what else the target has.
    if not removal_scope.not_in_source(wanted, ours, settings.origin):
        return Removal(), unchecked
    namespaces = {key_of(obj).namespace for obj in ours} | {key.namespace for key in coming.replaced}
    inventory = inventories.read(target, wanted, namespaces, settings.origin)
    keys = removal_scope.for_prune(wanted, inventory, settings.origin)
    unselected = removal_scope.of_unselected_kinds(wanted, inventory, keys)
    objects = {key: inventory.kinds[key[:2]] for key in keys - unselected if key not in inventory.services}
    if source is not None and objects:
        keys -= presence.still_there(source, wanted.covered, objects)
    removal = _sifted(keys, unselected, replace(coming, inventory=inventory))
    marked = {key for key, made in removal.deletions.items() if not wanted.covers(key, made.found)}
    return replace(removal, marked=frozenset(marked)), unchecked


def of_selected(wanted: Wanted, inventory: Inventory, settings: Settings) -> Removal:
    """For "state: absent"."""
    keys = removal_scope.for_absent(wanted, inventory, settings.origin)
    unselected = removal_scope.of_unselected_kinds(wanted, inventory, keys)
    removal = _sifted(keys, unselected, Situation(inventory, is_absent=True))
    return replace(removal, marked=frozenset(removal.deletions.keys() - set(wanted.target_keys.values())))


def _sifted(keys: set[Key], unselected: set[Key], situation: Situation) -> Removal:
    cause, way_out = "its kind is not selected", "Add that to include or include_kinds, or delete it by hand"
    # What is in use is no news, whatever its kind, so that is found out first.
    in_use = {key for key, entry in sparing.sift(keys, situation).spared.items() if entry.reason is Reason.IN_USE}
    known = [Spared(sparing.made(situation.inventory, k), Reason.BY_HAND, cause, way_out) for k in unselected - in_use]
    return sparing.sift(keys, situation, known)


def _of_origin(wanted: Wanted, target: Target, origin: str) -> tuple[list[Object], list[str]]:
    cluster, covered = target.cluster, wanted.covered
    named = covered.target_namespaces() if covered else []
    read = inventories.kinds_read(cluster, wanted)
    lists = [(kind, namespace) for kind in read for namespace in named or [""]]
    found = inventories.labelled(cluster, lists, origin)
    if not named:
        # Without the right to all namespaces, those that the source still has are all that can be seen.
        known = sorted({workload.namespace for workload in wanted.bundle.workloads})
        found |= inventories.labelled(cluster, ((k, n) for k in read if (k, "") not in found for n in known), origin)
    unchecked = [
        f"{kind.resource} in {'namespace ' + namespace if namespace else 'further namespaces'}, which we may not list"
        for kind, namespace in lists
        # Nobody has the right to every kind of event source.
        if (kind, namespace) not in found and (kind in kinds.SERVING_KINDS or _is_named(kind))
    ]
    ours = [obj for listed in found.values() for obj in listed]
    return [obj for obj in ours if covered and covered.source_namespaces(key_of(obj).namespace)], unchecked


def _is_named(kind: kinds.Kind) -> bool:
    return handler_of(Key(kind.group, kind.name, "", "")).include != "eventing"
