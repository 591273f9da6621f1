# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes to the objects around the Services."""

from __future__ import annotations

from .._cluster.errors import ApiError
from .._errors import KnopsError
from .._model.outcome import Outcome
from .._model.problem import Effect, Problem
from .._plan import results
from .._plan.import_plan import ImportPlan
from .._plan.object_plan import ObjectPlan, plan_object
from .._plan.results import ObjectResult
from .._target.objects import send
from . import object_waits
from .run import Run

_ATTEMPTS = 3


def restore(plan: ImportPlan, obj: ObjectPlan, run: Run) -> Problem | None:
    """Write the object, wait for it and record its result. Returns why it failed, if it did."""
    try:
        _write(plan, obj, run)
        run.tally.changed |= obj.outcome.is_write
        object_waits.wait(plan, obj, run)
    except KnopsError as error:
        run.tally.record(ObjectResult(obj.key, Outcome.FAILED, str(error)))
        return Problem.of(error, Effect.FAILS, obj.key)
    run.tally.record(results.of_object(obj))
    return None


def _write(plan: ImportPlan, obj: ObjectPlan, run: Run) -> None:
    key, cluster, kind = obj.key, run.target.cluster, plan.target.kinds[obj.key]
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            if obj.outcome.is_write:
                send(cluster, kind, obj)
            return
        except ApiError as error:
            # Our own write may have arrived, or a controller's: a namespace gets a ServiceAccount by itself.
            if not attempts_left or not (error.reason == "AlreadyExists" or error.status in (404, 422)):
                raise
        obj = plan_object(obj.wanted, cluster.get(kind, key.namespace, key.name), plan.settings)
