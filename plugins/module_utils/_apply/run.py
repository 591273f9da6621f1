# SPDX-License-Identifier: GPL-3.0-or-later
"""Carry out everything that the preflight has planned. All writes start here."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable
from datetime import datetime, timezone
from functools import partial

from .._bundle import uses
from .._cluster import kinds
from .._cluster.errors import ApiError
from .._cluster.parallel import each
from .._errors import KnopsError
from .._model.bundle import Workload
from .._model.objects import Key
from .._plan import readiness
from .._plan.objects import ObjectPlan
from .._plan.plan import Order, Plan
from .._preflight import references
from .._preflight.preflight import Preflight
from .._progress import Progress
from . import objects, workloads
from .scheduler import Job, Scheduler
from .work import Work


def hold_mark() -> str:
    """What "kubectl describe" shows of a hold. The last word tells two runs apart."""
    return (
        f"Held by knops.knative.kn_import since {datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC, so deploys have no "
        "effect. If no import is running, run restore.yml or migrate.yml again, which finishes it. "
        f"(run {secrets.token_hex(4)})"
    )


class Run:
    def __init__(self, preflight: Preflight, progress: Progress, stop: threading.Event) -> None:
        self._preflight, self._progress, self._stop = preflight, progress, stop
        self._target, self._ledger, self._settings = preflight.target, preflight.ledger, preflight.settings
        self._mark = hold_mark()
        self._owners = {address: w.key for w in preflight.workloads.values() for address in uses.addresses(w)}
        self._sinks = {
            self._owners.get(sink)
            for key, plan in preflight.objects.items()
            if uses.category(key) == "eventing" and plan.outcome != "unchanged"
            for sink in uses.points_at(plan.manifest)
        }

    def everything(self) -> None:
        preflight = self._preflight
        if not self._refusal():
            self._prepare()
        if not self._ledger.fatal:
            jobs = [*map(self._object_job, preflight.objects.values()), *map(self._job, preflight.workloads.values())]
            is_live = any(plan.site.route and plan.order is Order.HOLD for plan in preflight.plans.values())
            Scheduler(list(filter(None, jobs)), self._settings.concurrency, self._settings.room_to_wait(is_live)).run()
        if self._stop.is_set():
            self._ledger.fatal.append("The import was interrupted. Run it again to finish it.")

    def _refusal(self) -> str:
        """Why nothing more is started, or ""."""
        if self._settings.gives_up(self._ledger.failures):
            return f"not started, since max_failures ({self._settings.max_failures}) is reached."
        return "not started, since the import was interrupted." if self._stop.is_set() else ""

    def _prepare(self) -> None:
        """Create what the remaining checks need, and run those."""
        preflight = self._preflight
        with self._progress.phase("checking the Services with the target"):
            each(self._create_namespace, preflight.new_namespaces)
            late = [preflight.workloads[key] for key in sorted(preflight.deferred) if key in preflight.workloads]
            accounts = {key for workload in late for key in references.account_of(workload)} & preflight.objects.keys()
            each(self._write_object, [preflight.objects[key] for key in sorted(accounts)])
            preflight.stop_dependents()
            preflight.check_deferred()

    def _create_namespace(self, name: str) -> None:
        meta = {"name": name, "labels": self._preflight.wanted.bundle.namespaces.get(name, {})}
        try:
            self._target.cluster.create(kinds.NAMESPACE, {"apiVersion": "v1", "kind": "Namespace", "metadata": meta})
        except ApiError as error:
            if error.reason != "AlreadyExists":
                raise
        self._ledger.changed = True
        self._target.absent.discard(name)

    def _job(self, workload: Workload) -> Job | None:
        preflight, plan = self._preflight, self._preflight.plans[workload.key]
        if plan.order is Order.NONE and not (self._settings.wait and _is_unsettled(plan)):
            self._ledger.finish(plan, plan, plan.site)
            return None
        after = [*references.for_pods(workload, preflight.backed_up), *preflight.lenders.get(workload.key, [])]
        weight = plan.numbering.generation - plan.site.generation + 2 * len(plan.missing)
        return Job(workload.key, partial(self._restore, workload, after), after, weight)

    def _restore(self, workload: Workload, after: list[Key], step_aside: Callable[[], None]) -> None:
        if refusal := self._refusal():
            return self._ledger.skip(workload, refusal, warn=False)
        if failed := [key for key in after if self._ledger.outcome(key) == "failed"]:
            return self._ledger.fail(workload, f"it needs {failed[0]}, which could not be restored.")
        try:
            first = self._preflight.final_plan(workload)
        except KnopsError as refused:
            return self._ledger.fail(workload, refused)
        wait = self._settings.wait or workload.key in self._sinks
        with self._target.mirror.following(workload.namespace, workload.name) as bell:
            seconds = self._settings.wait_timeout
            work = Work(first, self._target, self._progress, self._mark, self._stop, bell, step_aside, seconds)
            error = workloads.restore(work, lambda: self._preflight.replan(workload), wait)
        self._ledger.changed |= work.wrote or (not error and first.order is not Order.NONE)
        return self._ledger.finish(first, work.plan, self._target.site(workload), error, work.warnings)

    def _object_job(self, plan: ObjectPlan) -> Job | None:
        if plan.key in self._ledger.objects:
            return None
        if plan.outcome == "unchanged" and not self._awaits(plan):
            objects.close(self._preflight, plan)
            return None
        manifest, is_for_pods = plan.manifest, plan.key.group == ""
        after = [self._owners.get(key, key) for key in (*uses.points_at(manifest), *uses.needs(manifest))]
        if plan.key.kind == "SinkBinding":
            after += [key for key, workload in self._preflight.workloads.items() if uses.binds(manifest, workload)]

        def write(_step_aside: Callable[[], None]) -> None:
            lost = [
                k
                for k in after
                if self._ledger.outcome(k) == "failed"
                or (k in self._ledger.services and self._ledger.outcome(k) == "skipped")
            ]
            if why := (self._refusal() if is_for_pods or self._stop.is_set() else "") or (
                lost and f"{lost[0]} was not restored."
            ):
                self._ledger.close_object(plan.key, "skipped", f"{plan.key}: {why}")
            else:
                self._write_object(plan)

        return Job(plan.key, write, after, float("inf"))

    def _write_object(self, plan: ObjectPlan) -> None:
        try:
            objects.write(self._preflight, plan)
            self._ledger.changed |= plan.outcome != "unchanged"
            if self._awaits(plan):
                objects.await_route(self._preflight, plan, self._progress, self._stop)
        except KnopsError as error:
            self._ledger.close_object(plan.key, "failed", str(error))
        else:
            objects.close(self._preflight, plan)

    def _awaits(self, plan: ObjectPlan) -> bool:
        return self._settings.wait and plan.key.kind == "Route"


def _is_unsettled(plan: Plan) -> bool:
    try:
        return bool(
            readiness.revisions(plan, plan.site)
            or readiness.latest(plan, plan.site)
            or readiness.route(plan, plan.site)
        )
    except KnopsError:
        return True
