# SPDX-License-Identifier: GPL-3.0-or-later
"""Deletes the planned objects, each only if it is still as it was when it was planned."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from ..._backup import clean
from ..._cluster.errors import ApiError
from ..._core import names, patches
from ..._core.errors import KnopsError
from ..._core.objects import Key, Object, annotation, is_being_deleted, uid
from ..._core.outcome import Outcome
from ..._core.parallel import each
from ..._kinds import api
from ..._kinds.secret import unversioned
from .. import in_use
from ..drift import metadata
from ..plan.import_plan import ImportPlan
from ..run.context import Run
from ..settings import State
from . import read as inventories
from .plan import keep, results, scope
from .plan.removal import PRUNING, DeletionCandidate, KeepReason, KeptObject, RemovalPlan
from .plan.users import RemovalContext

# A write of its status between our read and our deletion is a conflict too.
_ATTEMPTS = 8


class _Changed(KnopsError):
    def __init__(self) -> None:
        super().__init__("it was changed at the target after the run was planned", "Run again to see what it needs now")


def prune(plan: ImportPlan, removal: RemovalPlan, run: Run, context: RemovalContext) -> None:
    if not removal.deletions or run.stop.is_set():
        return
    has_failed = any(run.tally.outcome(key) is Outcome.FAILED for key in (*plan.services, *plan.objects))
    if has_failed or plan.failed or plan.settings.gives_up(run.tally.failures):
        run.tally.record_new(results.not_started(removal, results.AFTER_FAILURE))
        return
    with run.progress.phase("deleting"):
        left = _still_to_delete(plan, removal, run, context)
        mark(removal, left, run)
        while left and not run.stop.is_set():
            # In a cycle, nothing is first.
            turn = sorted(key for key in left if left.isdisjoint(removal.after[key])) or [min(left)]
            each(lambda key: _prune_one(plan, run, removal.deletions[key]), turn, plan.settings.concurrency)
            left -= set(turn)
            if any(run.tally.outcome(key) is not Outcome.PRUNED for key in turn):
                # What stays keeps what it uses.
                left &= _still_to_delete(plan, removal, run, context, left)


def _still_to_delete(
    plan: ImportPlan, removal: RemovalPlan, run: Run, context: RemovalContext, keys: Collection[Key] | None = None
) -> set[Key]:
    """Checks the planned deletions against a fresh read of the target, and never adds one.

    The restore may have taken minutes, in which somebody may have begun to use these objects.
    """
    settings, planned = plan.settings, removal.deletions
    inventory = inventories.read(run.target, plan.wanted, removal.namespaces, settings.origin)
    present, changed = [], []
    for key in planned if keys is None else keys:
        if key not in inventory.objects and not inventory.may_list(planned[key].kind, key.namespace):
            changed.append(_as_changed(planned[key]))
        elif key not in inventory.objects or is_being_deleted(inventory.objects[key]):
            run.tally.record(results.pruned(planned[key], settings))
        elif _is_as_planned(inventory.objects[key], planned[key], settings.origin):
            present.append(key)
        else:
            changed.append(_as_changed(planned[key]))
    context = replace(context, inventory=inventory, is_absent=settings.state is State.ABSENT)
    now = keep.choose_deletions(present, context, changed)
    # What has come to be owned since would go with its owner, and was in no plan.
    if grown := [
        key for key, c in now.deletions.items() if c.dependents.keys() - planned[key].dependents.keys() - planned.keys()
    ]:
        now = keep.choose_deletions(present, context, [*changed, *(_as_changed(planned[key]) for key in grown)])
    for kept in now.kept.values():
        _record_kept(plan, run, kept)
    return set(now.deletions)


def _as_changed(candidate: DeletionCandidate) -> KeptObject:
    error = _Changed()
    return KeptObject(candidate, KeepReason.CHANGED, error.cause, error.way_out)


def _record_kept(plan: ImportPlan, run: Run, kept: KeptObject) -> None:
    result = results.of_kept(kept, plan.settings)
    run.tally.record(result)
    if result.outcome is Outcome.KEPT:
        run.tally.warnings.append(result.message)


def _is_as_planned(obj: Object, candidate: DeletionCandidate, origin: str) -> bool:
    is_same = uid(obj) == uid(candidate.found) and _authored(obj) == _authored(candidate.found)
    is_same = is_same and in_use.marks_of(obj) == in_use.marks_of(candidate.found)
    return is_same and scope.is_ours(obj, origin) and not annotation(obj, names.HOLD)


def _authored(obj: Object) -> Object:
    meta = {field: value for field, value in obj["metadata"].items() if field != "managedFields"}
    return unversioned(clean.manifest(obj | {"metadata": meta}))


def mark(removal: RemovalPlan, keys: Collection[Key], run: Run) -> None:
    """Marks the objects that belong with the Services which are about to be deleted.

    Once its Service is gone, only this mark tells the next run that an object belonged with the selection.
    """
    each(lambda key: _mark(removal.deletions[key], run), sorted(removal.marked.intersection(keys)))


def _mark(candidate: DeletionCandidate, run: Run) -> None:
    cluster, key = run.target.cluster, candidate.key
    found = cluster.get(candidate.kind, key.namespace, key.name)
    if found and _authored(found) == _authored(candidate.found) and not annotation(found, PRUNING):
        marked = metadata.with_entries(found, "annotations", {PRUNING: "an import is about to delete it"})
        try:
            cluster.patch(candidate.kind, key.namespace, key.name, patches.between(found, marked))
        except ApiError as error:
            # Another run has marked or deleted it, or somebody has changed it. Its deletion finds out which.
            if error.status not in (404, 422):
                raise
            return
        run.tally.changed = True


def _prune_one(plan: ImportPlan, run: Run, candidate: DeletionCandidate) -> None:
    if run.stop.is_set():
        return
    try:
        delete(candidate, run, plan.settings.origin)
    except _Changed:
        _record_kept(plan, run, _as_changed(candidate))
    except KnopsError as error:
        run.tally.record(results.of(candidate, Outcome.FAILED, str(error)))
    else:
        run.tally.record(results.pruned(candidate, plan.settings))


def delete(candidate: DeletionCandidate, run: Run, origin: str) -> None:
    cluster, (_group, _kind, namespace, name) = run.target.cluster, candidate.key
    for attempts_left in reversed(range(_ATTEMPTS)):
        found = cluster.get(candidate.kind, namespace, name)
        if found is None or (is_being_deleted(found) and uid(found) == uid(candidate.found)):
            return
        # An import takes its hold on the Configuration first.
        is_held = candidate.parts and annotation(cluster.get(api.CONFIGURATION, namespace, name), names.HOLD)
        if is_held or not _is_as_planned(found, candidate, origin):
            raise _Changed
        try:
            cluster.delete(
                candidate.kind, namespace, name, uid=uid(found), resource_version=found["metadata"]["resourceVersion"]
            )
        except ApiError as error:
            if error.status != 409 or not attempts_left:
                raise
        else:
            run.tally.changed = True
            return


def wait_until_gone(old: DeletionCandidate, plan: ImportPlan, run: Run) -> None:
    """Waits for the garbage collector to remove the parts of a Service that was deleted to be replaced."""
    key, target, new = old.key, run.target, plan.services[old.key].source
    target.cache.refresh(old.kind, key.namespace, key.name)
    revisions = [*(old.workload.revisions if old.workload else []), *new.revisions]
    target.settle([replace(new, revisions=revisions)], plan.settings.wait_timeout, is_our_deletion=True)
    parts = target.parts(key)
    if parts.service_or_configuration or parts.route or parts.revisions:
        raise KnopsError("it was deleted to be replaced, and is not gone yet", "Run again once it is gone")
