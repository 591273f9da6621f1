# SPDX-License-Identifier: GPL-3.0-or-later
"""Restore all workloads and objects side by side, each after what it needs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from .._errors import KnopsError
from .._model.objects import Key
from .._model.outcome import Outcome
from .._model.problem import Effect, Problem
from .._plan import readiness, references, request_checks, results, starts
from .._plan.import_plan import ImportPlan
from .._plan.object_plan import ObjectPlan
from .._plan.results import ObjectResult, ServiceResult
from .._plan.service_plan import Order, ServicePlan
from .._prepare import dry_runs
from .._target.checker import Checker
from .._target.requests import Requests
from . import deletions, object_waits, objects
from .converge import converge
from .room import Room
from .run import Run
from .scheduler import Job, Scheduler
from .writer import ServiceWriter


def everything(plan: ImportPlan, run: Run) -> ImportPlan:
    checkers = _checkers(plan, run)
    pods = {key: _starts(service, checkers.get(key)) for key, service in plan.services.items()}
    room = Room(run.target, run.progress, plan.settings, pods, lambda: bool(_why_not_start(plan, run)))
    jobs = [*_object_jobs(plan, run), *_service_jobs(plan, run, room, checkers)]
    is_live = any(service.parts.route and service.order is Order.HOLD for service in plan.services.values())
    Scheduler(jobs, plan.settings.concurrency, plan.settings.room_to_wait(is_live), room).run()
    unchecked = {key: checker.unchecked(plan.services[key].workload.title) for key, checker in checkers.items()}
    run.tally.warnings += [f"Not checked: {text}." for texts in unchecked.values() for text in texts]
    return plan.with_problems(Problem(Effect.UNCHECKED, text, key=key) for key in unchecked for text in unchecked[key])


def _checkers(plan: ImportPlan, run: Run) -> dict[Key, Checker]:
    settings = plan.settings
    requests = Requests(run.target, wakes=settings.start_pods)
    return {
        key: Checker(requests, key.namespace, checks, settings.ingress)
        for key, checks in request_checks.by_workload(settings.checks, plan.wanted).items()
        if key in plan.services
    }


def _starts(plan: ServicePlan, checker: Checker | None) -> list[starts.Start]:
    woken = checker.waking(readiness.needed(plan, plan.parts), plan.parts) if checker else []
    return [*starts.of_new_revisions(plan), *woken]


def _why_not_start(plan: ImportPlan, run: Run) -> str | None:
    if plan.settings.gives_up(run.tally.failures):
        return f"max_failures ({plan.settings.max_failures}) is reached"
    return "the import was interrupted" if run.stop.is_set() else None


def _service_jobs(plan: ImportPlan, run: Run, room: Room, checkers: dict[Key, Checker]) -> list[Job]:
    owners = {
        (key.namespace, r.name): key for key, service in plan.services.items() for r in service.workload.revisions
    }
    # Events flow as soon as these objects exist, so what they point at must serve by then.
    written = [key for key, obj in plan.objects.items() if obj.outcome.is_write and object_waits.sends_at_once(key)]
    sinks = {needed for key in written for needed in plan.dependencies.needs.get(key, [])}
    jobs = []
    for key, service in plan.services.items():
        if service.order is Order.NONE and key not in checkers and not (plan.settings.wait and _is_unsettled(service)):
            run.tally.record(results.of_service(service, service, service.parts))
            continue
        lenders = [owners.get((key.namespace, name)) for name in references.borrowed(service.workload)]
        needs = [*plan.dependencies.needs.get(key, []), *filter(None, lenders)]
        requests = service.numbering.generation - service.parts.generation + 2 * len(service.missing)
        # The last checks go to what the Route serves.
        wait = plan.settings.wait or key in sinks or key in checkers
        restore = _Restore(plan, run, room, key, needs, wait, checkers.get(key))
        jobs.append(Job(key, restore, [*needs, *plan.dependencies.follows.get(key, [])], requests, room.lane(key)))
    return jobs


@dataclass(frozen=True)
class _Restore:
    """The job of one workload."""

    plan: ImportPlan
    run: Run
    room: Room
    key: Key
    needs: list[Key]
    wait: bool
    checker: Checker | None

    def __call__(self, step_aside: Callable[[], None]) -> None:
        try:
            self.run.tally.record(self._result(step_aside))
        finally:
            self.room.leave(self.key)

    def _result(self, step_aside: Callable[[], None]) -> ServiceResult:
        plan, run, key = self.plan, self.run, self.key
        workload = plan.services[key].source
        if why := _why_not_start(plan, run):
            return results.not_started(workload, why)
        if lost := [needed for needed in self.needs if run.tally.outcome(needed) is Outcome.FAILED]:
            return results.failed(workload, KnopsError(f"it needs {lost[0]}, which could not be restored"))
        if refusal := self.room.refusal(key):
            return results.failed(workload, refusal)
        # A full quota refuses the dry run of a Service, and now there is room.
        if key in plan.awaiting_dry_run or _lacks_dry_run(plan.services[key]):
            plan = dry_runs.catch_up(plan.only(key), [key], run.target)
            if plan.is_stopped or key not in plan.services:
                return ServiceResult(workload, Outcome.FAILED, str(plan.problems[-1]))
        try:
            deletions.make_way(plan, run, key)
        except KnopsError as error:
            return results.failed(workload, error)
        return self._write(plan.services[key], step_aside)

    def _write(self, first: ServicePlan, step_aside: Callable[[], None]) -> ServiceResult:
        run, key = self.run, self.key
        with run.target.cache.following(key.namespace, key.name) as changed:
            writer = ServiceWriter(first, run, changed, step_aside, first.settings.wait_timeout, self.wait)
            writer.checker, writer.seconds_without_room = self.checker, partial(self.room.waited, key)
            error = converge(writer)
        run.tally.changed |= writer.wrote
        result = results.of_service(first, writer.plan, run.target.parts(key), error, writer.warnings)
        if self.checker and self.checker.passed and not error:
            return replace(result, message=f"{result.message}; checks passed by {', '.join(self.checker.passed)}")
        return result


def _lacks_dry_run(plan: ServicePlan) -> bool:
    return plan.defaults.template is None and any(starts.of_new_revisions(plan))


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


def _restore_object(plan: ImportPlan, run: Run, obj: ObjectPlan, step_aside: Callable[[], None]) -> None:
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
        if object_waits.is_awaited(plan, obj.key):
            step_aside()
        objects.restore(plan, obj, run)
