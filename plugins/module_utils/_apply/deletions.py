# SPDX-License-Identifier: GPL-3.0-or-later
"""The only deletions. Each is of the very object that was planned, as it was then."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from .._bundle import clean
from .._cluster import kinds, patches
from .._cluster.errors import ApiError
from .._cluster.parallel import each
from .._errors import KnopsError
from .._model import names
from .._model.objects import Key, Object, annotation, uid
from .._model.outcome import Outcome
from .._plan import metadata, removal_results, removal_scope, sparing
from .._plan.import_plan import ImportPlan
from .._plan.removal import PRUNING, Made, Reason, Spared
from .._plan.settings import State
from .._target import inventory as inventories
from .run import Run

# A write of its status between our read and our deletion is a conflict too.
_ATTEMPTS = 8


class _Changed(KnopsError):
    def __init__(self) -> None:
        super().__init__("it was changed at the target after the run was planned", "Run again to see what it needs now")


def prune(plan: ImportPlan, run: Run) -> ImportPlan:
    if not plan.removal.deletions or run.stop.is_set():
        return plan
    has_failed = any(run.tally.outcome(key) is Outcome.FAILED for key in (*plan.services, *plan.objects))
    if has_failed or plan.failed or plan.settings.gives_up(run.tally.failures):
        run.tally.record_new(removal_results.not_started(plan, removal_results.AFTER_FAILURE))
        return plan
    with run.progress.phase("deleting"):
        left = _still_doomed(plan, run)
        each(lambda key: _mark(plan.removal.deletions[key], run), sorted(left & plan.removal.marked))
        while left and not run.stop.is_set():
            # In a cycle, nothing is first.
            turn = sorted(key for key in left if left.isdisjoint(plan.removal.after[key])) or [min(left)]
            each(lambda key: _prune_one(plan, run, key), turn, plan.settings.concurrency)
            left -= set(turn)
            if any(run.tally.outcome(key) is not Outcome.PRUNED for key in turn):
                # What stays keeps what it uses.
                left &= _still_doomed(plan, run, left)
    return plan


def _still_doomed(plan: ImportPlan, run: Run, keys: Collection[Key] | None = None) -> set[Key]:
    """The restore may have taken minutes, in which somebody may have begun to use these. Nothing is ever added."""
    settings, planned = plan.settings, plan.removal.deletions
    inventory = inventories.read(run.target, plan.wanted, plan.removal.namespaces, settings.origin)
    present, changed = [], []
    for key in planned if keys is None else keys:
        if key not in inventory.objects:
            run.tally.record(removal_results.pruned(planned[key], settings))
        elif _is_as_planned(inventory.objects[key], planned[key], settings.origin):
            present.append(key)
        else:
            changed.append(_as_changed(planned[key]))
    now = sparing.sift(present, sparing.Situation(inventory, is_absent=settings.state is State.ABSENT), changed)
    for spared in now.spared.values():
        _record_spared(plan, run, spared)
    return set(now.deletions)


def _as_changed(made: Made) -> Spared:
    error = _Changed()
    return Spared(made, Reason.CHANGED, error.cause, error.way_out)


def _record_spared(plan: ImportPlan, run: Run, spared: Spared) -> None:
    result = removal_results.of_spared(spared, plan.settings)
    run.tally.record(result)
    if result.outcome is Outcome.KEPT:
        run.tally.warnings.append(result.message)


def _is_as_planned(obj: Object, made: Made, origin: str) -> bool:
    is_same = uid(obj) == uid(made.found) and _authored(obj) == _authored(made.found)
    return is_same and removal_scope.is_ours(obj, origin) and not annotation(obj, names.HOLD)


def _authored(obj: Object) -> Object:
    meta = {field: value for field, value in obj["metadata"].items() if field != "managedFields"}
    return clean.unversioned(clean.manifest(obj | {"metadata": meta}))


def _mark(made: Made, run: Run) -> None:
    cluster, key = run.target.cluster, made.key
    found = cluster.get(made.kind, key.namespace, key.name)
    if found and _authored(found) == _authored(made.found) and not annotation(found, PRUNING):
        marked = metadata.with_entries(found, "annotations", {PRUNING: "an import is about to delete it"})
        cluster.patch(made.kind, key.namespace, key.name, patches.between(found, marked))
        run.tally.changed = True


def _prune_one(plan: ImportPlan, run: Run, key: Key) -> None:
    made = plan.removal.deletions[key]
    if run.stop.is_set():
        return
    try:
        _delete(made, run, plan.settings.origin)
    except _Changed:
        _record_spared(plan, run, _as_changed(made))
    except KnopsError as error:
        run.tally.record(removal_results.of(made, Outcome.FAILED, str(error)))
    else:
        run.tally.record(removal_results.pruned(made, plan.settings))


def _delete(made: Made, run: Run, origin: str) -> None:
    cluster, (_group, _kind, namespace, name) = run.target.cluster, made.key
    for attempts_left in reversed(range(_ATTEMPTS)):
        found = cluster.get(made.kind, namespace, name)
        if found is None or (found["metadata"].get("deletionTimestamp") and uid(found) == uid(made.found)):
            return
        # An import takes its hold on the Configuration first.
        is_held = made.parts and annotation(cluster.get(kinds.CONFIGURATION, namespace, name), names.HOLD)
        if is_held or not _is_as_planned(found, made, origin):
            raise _Changed
        try:
            cluster.delete(
                made.kind, namespace, name, uid=uid(found), resource_version=found["metadata"]["resourceVersion"]
            )
        except ApiError as error:
            if error.status != 409 or not attempts_left:
                raise
        else:
            run.tally.changed = True
            return


def make_way(plan: ImportPlan, run: Run, key: Key) -> None:
    """Where a Service is replaced, delete the old one and wait until its parts are gone."""
    made = plan.removal.replaced.get(key)
    if made is None or made.workload is None:
        return
    _delete(made, run, plan.settings.origin)
    run.tally.cleared.add(key)
    target = run.target
    target.cache.refresh(made.kind, key.namespace, key.name)
    revisions = [*made.workload.revisions, *plan.services[key].source.revisions]
    target.settle([replace(made.workload, revisions=revisions)], plan.settings.wait_timeout)
    parts = target.parts(key)
    if parts.service_or_configuration or parts.route or parts.revisions:
        raise KnopsError("it was deleted to be replaced, and is not gone yet", "Run again once it is gone")
