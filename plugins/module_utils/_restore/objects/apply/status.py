# SPDX-License-Identifier: GPL-3.0-or-later
"""The last stage: wait until the objects around the Services work, and name those that do not."""

from __future__ import annotations

from ...._core.objects import Key, Object
from ...plan.import_plan import ImportPlan
from ...run.context import Run, poll
from ...services.plan import sinks
from .. import readiness
from .waits import comes_before_pods


def report(plan: ImportPlan, run: Run) -> ImportPlan:
    if not plan.settings.wait or run.stop.is_set():
        return plan
    judged = [
        key for key, obj in plan.objects.items() if run.tally.is_restored(key) and readiness.condition_of(obj.wanted)
    ]
    found = {key: plan.target.objects[key] for key in judged if key in plan.target.objects}
    if run.tally.changed:
        # One that is unchanged may have waited for what this run brought.
        moving = [k for k in judged if plan.objects[k].outcome.is_write or not readiness.is_ready(found[k])]
        found |= _settled(plan, run, moving)
    problems = readiness.problems(found.values())
    for key, service in plan.services.items():
        problems += sinks.problems(service.workload, run.target.parts(key)) if run.tally.is_restored(key) else []
    return plan.with_problems(problems)


def _settled(plan: ImportPlan, run: Run, keys: list[Key]) -> dict[Key, Object]:
    found: dict[Key, Object] = {}
    pending = set(keys)

    def patience(key: Key) -> float:
        if comes_before_pods(plan, key):
            return 0
        seconds = readiness.patience(found[key])
        if not plan.objects[key].outcome.is_write:
            seconds = min(seconds, readiness.SECONDS_FOR_A_STATUS)
        return min(seconds, plan.settings.wait_timeout)

    def awaited(waited: float) -> str | None:
        found.update(run.target.cluster.find({key: plan.target.kinds[key] for key in pending}).objects)
        pending.intersection_update(
            [key for key in pending if key in found and not readiness.is_ready(found[key]) and waited < patience(key)]
        )
        return "; ".join(f"{key}: {readiness.reason(found[key])}" for key in sorted(pending)[:3]) or None

    poll(run, "the other objects", awaited)
    return found
