# SPDX-License-Identifier: GPL-3.0-or-later
"""Restore all workloads and objects side by side, each after what it needs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from .._errors import KnopsError
from .._model.objects import Key
from .._model.outcome import Outcome
from .._plan import readiness, references, results
from .._plan.import_plan import ImportPlan
from .._plan.object_plan import ObjectPlan
from .._plan.results import ObjectResult, ServiceResult
from .._plan.service_plan import Order, ServicePlan
from .._prepare import dry_runs
from . import object_waits, objects
from .converge import converge
from .run import Run
from .scheduler import Job, Scheduler
from .writer import ServiceWriter


def everything(plan: ImportPlan, run: Run) -> ImportPlan:
    jobs = [*_object_jobs(plan, run), *_service_jobs(plan, run)]
    is_live = any(service.parts.route and service.order is Order.HOLD for service in plan.services.values())
    Scheduler(jobs, plan.settings.concurrency, plan.settings.room_to_wait(is_live)).run()
    return plan


def _why_not_start(plan: ImportPlan, run: Run) -> str | None:
    if plan.settings.gives_up(run.tally.failures):
        return f"max_failures ({plan.settings.max_failures}) is reached"
    return "the import was interrupted" if run.stop.is_set() else None


def _service_jobs(plan: ImportPlan, run: Run) -> list[Job]:
    owners = {
        (key.namespace, r.name): key for key, service in plan.services.items() for r in service.workload.revisions
    }
    # Events flow as soon as these objects exist, so what they point at must serve by then.
    written = [key for key, obj in plan.objects.items() if obj.outcome.is_write and object_waits.sends_at_once(key)]
    sinks = {needed for key in written for needed in plan.dependencies.needs.get(key, [])}
    jobs = []
    for key, service in plan.services.items():
        if service.order is Order.NONE and not (plan.settings.wait and _is_unsettled(service)):
            run.tally.record(results.of_service(service, service, service.parts))
            continue
        lenders = [owners.get((key.namespace, name)) for name in references.borrowed(service.workload)]
        needs = [*plan.dependencies.needs.get(key, []), *filter(None, lenders)]
        requests = service.numbering.generation - service.parts.generation + 2 * len(service.missing)
        restore = partial(_restore_service, plan, run, key, needs, plan.settings.wait or key in sinks)
        jobs.append(Job(key, restore, [*needs, *plan.dependencies.follows.get(key, [])], requests))
    return jobs


def _restore_service(
    plan: ImportPlan, run: Run, key: Key, needs: list[Key], wait: bool, step_aside: Callable[[], None]
) -> None:
    workload = plan.services[key].source
    if why := _why_not_start(plan, run):
        return run.tally.record(results.not_started(workload, why))
    if lost := [needed for needed in needs if run.tally.outcome(needed) is Outcome.FAILED]:
        return run.tally.record(
            results.failed(workload, KnopsError(f"it needs {lost[0]}, which could not be restored"))
        )
    if key in plan.awaiting_dry_run:
        alone = dry_runs.catch_up(plan.only(key), [key], run.target)
        if alone.is_stopped or key not in alone.services:
            return run.tally.record(ServiceResult(workload, Outcome.FAILED, str(alone.problems[-1])))
        plan = alone
    first = plan.services[key]
    with run.target.cache.following(key.namespace, key.name) as changed:
        writer = ServiceWriter(first, run, changed, step_aside, plan.settings.wait_timeout, wait)
        error = converge(writer)
    run.tally.changed |= writer.wrote
    return run.tally.record(results.of_service(first, writer.plan, run.target.parts(key), error, writer.warnings))


def _is_unsettled(plan: ServicePlan) -> bool:
    try:
        return any(awaited(plan, plan.parts) for awaited in (readiness.revisions, readiness.latest, readiness.route))
    except KnopsError:
        return True


def _object_jobs(plan: ImportPlan, run: Run) -> list[Job]:
    jobs = []
    for key, obj in plan.objects.items():
        if run.tally.outcome(key):
            continue
        if obj.outcome is Outcome.UNCHANGED and not object_waits.is_awaited(plan, key):
            run.tally.record(results.of_object(obj))
            continue
        after = [*plan.dependencies.needs.get(key, []), *plan.dependencies.follows.get(key, [])]
        jobs.append(Job(key, partial(_restore_object, plan, run, obj), after, float("inf")))
    return jobs


def _restore_object(plan: ImportPlan, run: Run, obj: ObjectPlan, _step_aside: Callable[[], None]) -> None:
    tally, needs = run.tally, plan.dependencies.needs.get(obj.key, [])
    lost = [key for key in needs if tally.outcome(key) is Outcome.FAILED]
    lost += [key for key in needs if key in tally.services and tally.outcome(key) is Outcome.SKIPPED]
    # What points at a Service that was restored is written even once max_failures is reached.
    follows_a_service = any(key in plan.services for key in needs)
    why = None if follows_a_service and not run.stop.is_set() else _why_not_start(plan, run)
    if why:
        tally.record(ObjectResult(obj.key, Outcome.SKIPPED, f"{obj.key}: not started, since {why}."))
    elif lost:
        tally.record(ObjectResult(obj.key, Outcome.SKIPPED, f"{obj.key}: {lost[0]} was not restored."))
    else:
        objects.restore(plan, obj, run)
