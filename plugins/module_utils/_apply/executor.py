# SPDX-License-Identifier: GPL-3.0-or-later
"""Carry out the plan of a run, stage by stage. All writes start here."""

from __future__ import annotations

from collections.abc import Callable

from .._errors import KnopsError
from .._model.problem import Effect, Problem
from .._plan import results
from .._plan.import_plan import ImportPlan
from . import deletions, groundwork, images, object_status, owners, put_back, restart, restore
from .run import Run

# A stage returns the plan, with any problem that it has found.
Stage = Callable[[ImportPlan, Run], ImportPlan]

STAGES: tuple[Stage, ...] = (
    images.copy,
    groundwork.lay,
    restore.everything,
    put_back.objects,
    owners.adopt,
    restart.stale_pods,
    deletions.prune,
    object_status.report,
)


def carry_out(plan: ImportPlan, run: Run) -> ImportPlan:
    """The results go to the run's tally."""
    for stage in STAGES:
        if plan.is_stopped:
            break
        try:
            plan = stage(plan, run)
        except KnopsError as error:
            plan = plan.with_problems([Problem.of(error, Effect.STOPS_RUN)])
        run.tally.record_new(results.left_out(plan))
    if run.stop.is_set():
        return plan.with_problems(
            [Problem(Effect.STOPS_RUN, "The import was interrupted", "Run it again to finish it")]
        )
    return plan
