# SPDX-License-Identifier: GPL-3.0-or-later
"""Restore all workloads and objects side by side, each after what it needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..._core.errors import KnopsError
from ..._core.objects import Key
from ..._core.outcome import Outcome
from ..feature import Feature, admission_of
from ..objects.apply import waits, write
from ..objects.plan import ObjectPlan
from ..plan import results
from ..plan.import_plan import ImportPlan
from ..plan.results import ObjectResult, ServiceResult
from ..preflight import dry_runs
from ..run.context import Run
from ..run.scheduler import Admission, Job, Scheduler
from ..services.apply.converge import converge
from ..services.apply.writer import Gate, ServiceWriter
from ..services.plan import readiness, references, starts
from ..services.plan.service_plan import Order, ServicePlan


def restore_all(features: Sequence[Feature], plan: ImportPlan, run: Run) -> ImportPlan:
    offered = [feature.gates(plan, run) for feature in features]
    gates = {key: [each[key] for each in offered if key in each] for key in plan.services}
    pods = {key: _starts(service, gates[key]) for key, service in plan.services.items()}
    admission = admission_of(
        features, run.target, run.progress, plan.settings, pods, lambda: bool(_why_not_start(plan, run))
    )
    jobs = [*_object_jobs(plan, run), *_service_jobs(plan, run, features, admission, gates)]
    is_live = any(service.parts.route and service.order is Order.HOLD for service in plan.services.values())
    Scheduler(jobs, plan.settings.concurrency, plan.settings.room_to_wait(is_live), admission).run()
    return plan


def _starts(plan: ServicePlan, gates: list[Gate]) -> list[starts.Start]:
    woken = [start for gate in gates for start in gate.waking(readiness.needed(plan, plan.parts), plan.parts)]
    return [*starts.of_new_revisions(plan), *woken]


def _why_not_start(plan: ImportPlan, run: Run) -> str | None:
    if plan.settings.gives_up(run.tally.failures):
        return f"max_failures ({plan.settings.max_failures}) is reached"
    return "the import was interrupted" if run.stop.is_set() else None


def _service_jobs(
    plan: ImportPlan, run: Run, features: Sequence[Feature], admission: Admission, gates: dict[Key, list[Gate]]
) -> list[Job]:
    owners = {
        (key.namespace, r.name): key for key, service in plan.services.items() for r in service.workload.revisions
    }
    # Events flow as soon as these objects exist, so what they point at must serve by then.
    written = [key for key, obj in plan.objects.items() if obj.outcome.is_write and waits.sends_at_once(key)]
    sinks = {needed for key in written for needed in plan.dependencies.needs.get(key, [])}
    jobs = []
    for key, service in plan.services.items():
        if service.order is Order.NONE and not gates[key] and not (plan.settings.wait and _is_unsettled(service)):
            run.tally.record(results.of_service(service, service, service.parts))
            continue
        lenders = [owners.get((key.namespace, name)) for name in references.borrowed(service.workload)]
        needs = [*plan.dependencies.needs.get(key, []), *filter(None, lenders)]
        requests = service.numbering.generation - service.parts.generation + 2 * len(service.missing)
        # A gate also looks at what the Route serves.
        wait = plan.settings.wait or key in sinks or bool(gates[key])
        restore = _Restore(plan, run, features, admission, key, needs, wait, gates[key])
        jobs.append(
            Job(key, restore, [*needs, *plan.dependencies.follows.get(key, [])], requests, admission.queue_of(key))
        )
    return jobs


@dataclass(frozen=True)
class _Restore:
    """The job of one workload."""

    plan: ImportPlan
    run: Run
    features: Sequence[Feature]
    admission: Admission
    key: Key
    needs: list[Key]
    wait: bool
    gates: list[Gate]

    def __call__(self, step_aside: Callable[[], None]) -> None:
        try:
            self.run.tally.record(self._result(step_aside))
        finally:
            self.admission.leave(self.key)

    def _result(self, step_aside: Callable[[], None]) -> ServiceResult:
        plan, run, key = self.plan, self.run, self.key
        workload = plan.services[key].source
        if why := _why_not_start(plan, run):
            return results.not_started(workload, why)
        if lost := [needed for needed in self.needs if run.tally.outcome(needed) is Outcome.FAILED]:
            return results.failed(workload, KnopsError(f"it needs {lost[0]}, which could not be restored"))
        held_back = plan.lacks_callee(key, lambda callee: run.tally.outcome(callee) is Outcome.FAILED)
        if refusal := held_back or self.admission.refusal(key):
            return results.failed(workload, refusal)
        # A full quota refuses the dry run of a Service, and now there is room.
        if key in plan.awaiting_dry_run or _lacks_dry_run(plan.services[key]):
            plan = dry_runs.catch_up(plan.only(key), [key], run.target)
            if plan.is_stopped or key not in plan.services:
                return ServiceResult(workload, Outcome.FAILED, str(plan.problems[-1]))
        try:
            for feature in self.features:
                feature.before_service(plan, run, key)
        except KnopsError as error:
            return results.failed(workload, error)
        return self._write(plan.services[key], step_aside)

    def _write(self, first: ServicePlan, step_aside: Callable[[], None]) -> ServiceResult:
        run, key = self.run, self.key
        with run.target.cache.following(key.namespace, key.name) as changed:
            writer = ServiceWriter(first, run, changed, step_aside, first.settings.wait_timeout, self.wait)
            writer.gates, writer.seconds_without_room = self.gates, partial(self.admission.waited, key)
            error = converge(writer)
        run.tally.changed |= writer.wrote
        result = results.of_service(first, writer.plan, run.target.parts(key), error, writer.warnings)
        remarks = [] if error else [remark for gate in self.gates if (remark := gate.remark())]
        return replace(result, message="; ".join([result.message, *remarks]))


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
        if obj.outcome is Outcome.UNCHANGED and not waits.is_awaited(plan, key):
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
        tally.record(ObjectResult(obj.key, Outcome.SKIPPED, f"not started, since {why}."))
    elif lost:
        tally.record(ObjectResult(obj.key, Outcome.SKIPPED, f"{lost[0]} was not restored."))
    else:
        if waits.is_awaited(plan, obj.key):
            step_aside()
        write.restore(plan, obj, run)
