# SPDX-License-Identifier: GPL-3.0-or-later
"""The run of a shift: read both clusters, plan each Service, and then carry the plans out side by side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ..._backup import shifted
from ..._backup.wanted import Wanted
from ..._core.bundle import Workload
from ..._core.errors import KnopsError
from ..._core.lists import some
from ..._core.objects import Key, Object, dig, key_of, uid
from ..._core.outcome import Outcome
from ..._core.parallel import each
from ..._core.progress import Progress
from ..._core.traffic import resolve
from ..._kinds import api
from ..._restore.checks import requests
from ..._restore.checks.plan import RequestCheck, by_workload, read_checks
from ..._restore.room.admission import Room
from ..._restore.run.scheduler import Job, Scheduler
from ..._restore.run.signals import stop_on_signal
from ..._restore.settings import Settings
from ..._restore.target.rights import Right
from ..._restore.target.target import Target
from ..._restore.verify import compare
from ..._source.awake import AwakeCluster
from ..._source.load import load
from .. import preflight
from . import plan
from .apply import Shifter
from .plan import Options, Shift, StaysAtSource

_ROLE = "knops-shift"
# Each mostly waits.
_SIDE_BY_SIDE = 100
_PATIENCE_SECONDS = 5


@dataclass
class Shifted:
    """What became of one Service."""

    workload: Workload
    before: Object
    after: Object
    outcome: Outcome = Outcome.UNCHANGED
    message: str = ""
    shift: Shift | None = None
    checks: list[RequestCheck] = field(default_factory=list)
    answers: Counter[int] | None = None
    seconds: int = 0

    def leave_out(self, error: KnopsError) -> None:
        self.outcome = Outcome.SKIPPED if isinstance(error, StaysAtSource) else Outcome.FAILED
        self.message = str(error.about(self.workload.title))


def shift_all(
    params: Object, source: AwakeCluster, target: AwakeCluster | None, check_mode: bool, progress: Progress
) -> tuple[list[Shifted], str]:
    """params has the source's connection as "source". Returns the results and the plan's ID."""
    options, checks = Options.from_params(params), read_checks(params.get("checks") or [])
    if not options.percent:
        # The way back compares nothing. ConfigMaps are read for with_dependencies.
        params = params | {"include": ["configmaps"], "include_kinds": None}
    old = Target(source)
    with preflight.reading_as(_ROLE):
        wanted = load(
            params | {"on_operator_owned": "detach", "takes_account": False}, (target or source).namespace, progress
        )
        results = _planned(wanted, old, target, options, Settings(pin_digests=params["pin_digests"]))
    chosen, rights = by_workload(checks, wanted), set[Right]()
    for result in results:
        result.checks = chosen.get(wanted.target_keys[result.workload.key], [])
        rights |= _rights(source, result.shift, result.checks) if result.shift else set()
    preflight.require(source, rights, _ROLE)
    writes = [result.shift for result in results if result.shift and result.shift.is_write]
    facts = [[uid(s.service), s.service["spec"], s.percent, [key_of(obj).name for obj in s.forwarders]] for s in writes]
    plan_id = preflight.approved(facts, params.get("expect_plan"))
    if not check_mode:
        _carry_out({r.shift.key: (r, r.shift) for r in results if r.shift}, old, options, progress)
    return results, plan_id


def _carry_out(work: dict[Key, tuple[Shifted, Shift]], source: Target, options: Options, progress: Progress) -> None:
    # A forwarder makes room only once its step has been watched.
    patience = Settings(wait_timeout=options.wait_timeout + options.watch_seconds)
    with stop_on_signal() as stop:
        room = Room(
            source, progress, patience, {key: shift.starts for key, (_result, shift) in work.items()}, stop.is_set
        )
        shifters = {
            key: Shifter(shift, result.checks, options, source, progress, stop) for key, (result, shift) in work.items()
        }

        def carry_out(key: Key, _step_aside: Callable[[], None]) -> None:
            result, shifter = work[key][0], shifters[key]
            try:
                try:
                    if refusal := room.refusal(key):
                        raise refusal
                    shifter.run()
                finally:
                    room.leave(key)
                    result.answers, result.seconds = shifter.answers, shifter.seconds
                    result.after = source.cluster.get(api.SERVICE, key.namespace, key.name) or result.before
            except KnopsError as error:
                result.leave_out(error)

        def tidy(key: Key) -> None:
            result, shift = work[key]
            try:
                if shift.is_way_back and result.outcome is Outcome.UPDATED:
                    shifters[key].remove_forwarders()
            except KnopsError as error:
                result.leave_out(error)

        jobs = [Job(key, partial(carry_out, key), queue=room.queue_of(key)) for key in work]
        Scheduler(jobs, _SIDE_BY_SIDE, 0, room).run()
        # Only now, so that no Service's requests wait for the end of another one's forwarder.
        each(tidy, work, _SIDE_BY_SIDE)


def _planned(
    wanted: Wanted, old: Target, target: AwakeCluster | None, options: Options, settings: Settings
) -> list[Shifted]:
    workloads = [workload for workload in wanted.before_maps.workloads if workload.kind == "Service"]
    old.load({workload.namespace for workload in workloads})
    source, results, forwarding = old.cluster, [], {}
    for workload in workloads:
        parts = old.parts(workload.key)
        if service := parts.service:
            results.append(Shifted(workload, service, service))
            if plan.needs_target(service, options.percent):
                forwarding[wanted.target_keys[workload.key]] = results[-1], parts
            else:
                results[-1].shift = Shift(service, parts, options.percent)

    if forwarding:
        if target is None:
            raise KnopsError("There is no cluster to forward to", "set target")
        new, objects = Target(target), wanted.bundle.objects
        expected = [workload for workload in wanted.bundle.workloads if workload.key in forwarding]
        state = new.read(expected, objects, _PATIENCE_SECONDS)
        state.refuse_source(wanted.source_uids)
        faults = compare(new, state, expected, objects, settings, {}).faults
        of_objects = [key for key in map(key_of, objects) if faults.get(key)]
        mappings = _mappings(source, {result.workload.namespace for result, _parts in forwarding.values()})
        # OpenShift chooses each pod's user itself, and refuses any other.
        sets_user = not source.resources("security.openshift.io/v1")
        for key, (result, parts) in forwarding.items():
            try:
                shift = plan.forwarding(
                    parts, state.parts(key), mappings[result.workload.namespace], options, sets_user
                )
                differing: list[Key] = [key] if faults.get(key) else of_objects
                if shift.is_step and differing:
                    raise KnopsError(
                        f"the target differs from the source in {some(differing)}, so no more requests go there",
                        "Import again, as cutover.yml does. verify.yml shows what differs",
                    )
                result.shift = shift
            except KnopsError as error:
                result.leave_out(error)

    for result in results:
        if (planned := result.shift) and planned.is_write:
            name = planned.in_use or next((key_of(obj).name for obj in planned.forwarders), "")
            result.outcome = Outcome.UPDATED
            result.after = shifted.with_share(planned.service, name, planned.percent, planned.tags, planned.percent)
    return results


def _mappings(source: AwakeCluster, namespaces: set[str]) -> dict[str, list[Object]]:
    kind = source.find_kind(api.DOMAIN_MAPPING.api_version, api.DOMAIN_MAPPING.name)
    return {namespace: source.listing(kind, namespace)[0] if kind else [] for namespace in namespaces}


def _rights(source: AwakeCluster, shift: Shift, checks: list[RequestCheck]) -> set[Right]:
    namespace, rights = shift.key.namespace, set()
    if shift.is_write:
        rights |= {Right(namespace, "patch", api.SERVICE), Right(namespace, "delete", api.REVISION)}
    if shift.is_write and shift.percent:
        rights.add(Right(namespace, "patch", api.REVISION))
    if shift.is_step or shift.percent == 100:
        rights |= {Right(namespace, "list", api.POD), Right(namespace, "get", api.POD, "proxy")}
    if shift.is_step:
        rights |= {
            Right(namespace, "create", api.REVISION),
            Right(namespace, "update", api.CONFIGURATION, "finalizers"),
        }
        rights |= requests.rights(source, {shift.key: [RequestCheck(0), *checks]})
    return rights


def split_of(service: Object) -> list[Object]:
    return resolve(service["spec"].get("traffic") or [], dig(service, "status", "latestReadyRevisionName") or "")
