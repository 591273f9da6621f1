# SPDX-License-Identifier: GPL-3.0-or-later
"""The shift's part in a move: it plans each Service's way to the target, and then runs the Services side by side."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..._backup import shifted
from ..._core.errors import KnopsError
from ..._core.lists import some
from ..._core.objects import Key, key_of
from ..._core.outcome import Outcome
from ..._core.parallel import each
from ..._core.problem import Effect, Problem
from ..._kinds import api
from ..._restore.checks import requests
from ..._restore.checks.plan import RequestCheck, by_workload, read_checks
from ..._restore.room.admission import Room
from ..._restore.run.scheduler import Job, Scheduler
from ..._restore.services.plan import visibility
from ..._restore.settings import Settings
from ..._restore.target.rights import Right
from ..._restore.target.state import TargetState
from ..._restore.verify import compare
from ..apply import Deleted
from ..plan.move import Move
from ..plan.sides import is_activated
from ..run import Run
from . import plan, refusals
from .apply import Shifter
from .plan import Options, Shift
from .refusals import Candidate, ClearText, Surroundings
from .surroundings import read_surroundings
from .watching import InMesh, TargetIsWorse

# Each mostly waits.
_SIDE_BY_SIDE = 100
_PATIENCE_SECONDS = 5


def planned(move: Move, run: Run, shares: tuple[int, ...], options: Options) -> Move:
    """Returns the move with a shift for each selected Service, as far as the source alone decides that."""
    checks = by_workload(read_checks(run.params.get("checks") or []), move.wanted) if move.wanted else {}
    keys = list(map(key_of, move.sides.selected_at_source()))
    run.old.load({key.namespace for key in keys})
    shifts = {}
    for key in keys:
        parts, new = run.old.parts(key), move.sides.new_keys[key]
        # A cut-over that is repeated with smaller steps takes no request from a Service that has moved.
        floor = shifted.percent(parts.service) if move.imported and is_activated(move.sides.at_target(new)) else 0
        if parts.service:
            shifts[key] = Shift(parts, shares if shares[-1] >= floor else (floor,), options, checks.get(new, []))
    return replace(move, shifts=shifts).with_problems(p for shift in shifts.values() for p in plan.problems(shift))


def with_ways(move: Move, run: Run) -> Move:
    """Returns the move with the way to each copy. One that the import has yet to write counts as it will be."""
    going = {move.sides.new_keys[key]: shift for key, shift in move.shifts.items() if shift.needs_target}
    if not (going and move.wanted):
        return move
    coming = {s.source.key: s.workload for s in move.imported.changing} if move.imported and not run.imported else {}
    state = _target_now(move, run, set(going))
    differing = _differing(move, run, state, {key for key, shift in going.items() if shift.steps} - coming.keys())
    source = move.sides.source
    mappings = [obj for key, obj in source.objects.items() if api.DOMAIN_MAPPING.has(key)] if source else []
    # OpenShift chooses each pod's user itself, and refuses any other.
    sets_user = not run.old.cluster.resources("security.openshift.io/v1")
    around = read_surroundings(run.old.cluster, (shift.key.namespace for shift in going.values()))
    shifts, problems = dict(move.shifts), []
    for key, shift in going.items():
        new = state.parts(key)
        if key in coming and not new.served:
            new = plan.expected(shift.service, coming[key], visibility.domain_of(coming[key], state.knative))
        own = [obj for obj in mappings if key_of(obj).namespace == shift.key.namespace]
        try:
            accounts = around[shift.key.namespace].accounts
            shifts[shift.key] = plan.forwarding(shift, new, own, accounts, sets_user, is_coming=key in coming)
        except KnopsError as error:
            problem = Problem.of("cannot-forward", error.about(shift.key.title), Effect.FAILS, shift.key)
            problems.append(_by_kind(problem, error))
            continue
        if faults := differing.get(key):
            cause = (
                f"{shift.key.title}: the target differs from the source in {some(faults)}, so it gets no more requests"
            )
            way_out = "Import again, as cutover.yml does. verify.yml shows what differs"
            problems.append(Problem("target-differs", Effect.FAILS, cause, way_out, shift.key))
    for namespace, surroundings in around.items():
        problems += _refusals([shift for key, shift in shifts.items() if key.namespace == namespace], surroundings, run)
    return replace(move, shifts=shifts).with_problems(p for p in problems if p not in move.problems)


def _refusals(shifts: list[Shift], around: Surroundings, run: Run) -> list[Problem]:
    """Says where the forwarders of one namespace would not work, or would weaken what guards their Services."""
    candidates = [
        Candidate(shift.key, shift.forwarders.serving, {site.via for site in shift.forwarders.forwarding.sites})
        for shift in shifts
        if shift.forwarders and shift.needs_forwarder
    ]
    meshed = filter(None, (refusals.in_mesh(candidate, around, Effect.FAILS) for candidate in candidates))
    return [*meshed, *refusals.lacking_policies(candidates, around, run.old.cluster.kubectl, Effect.STOPS_RUN)]


def _by_kind(problem: Problem, error: KnopsError) -> Problem:
    """Gives a problem the code of an error that has one of its own."""
    cause, way_out, key = problem.cause, problem.way_out, problem.key
    if isinstance(error, TargetIsWorse):
        return Problem("target-is-worse", Effect.FAILS, cause, way_out, key)
    if isinstance(error, ClearText):
        return Problem("clear-text", Effect.FAILS, cause, way_out, key)
    return Problem("in-a-mesh", Effect.FAILS, cause, way_out, key) if isinstance(error, InMesh) else problem


def _target_now(move: Move, run: Run, keys: set[Key]) -> TargetState:
    if not move.wanted:
        return TargetState()
    workloads = [*move.wanted.bundle.workloads, *(workload for workload, _why in move.wanted.skipped)]
    is_known = move.imported and keys <= move.imported.target.services.keys()
    if move.imported and is_known and not (run.imported and run.imported[1].changed):
        return run.new.refreshed(move.imported.target)
    state = run.new.read([w for w in workloads if w.key in keys], move.wanted.bundle.objects, _PATIENCE_SECONDS)
    state.refuse_source(move.wanted.source_uids)
    return replace(state, knative=move.imported.target.knative) if move.imported else state


def _differing(move: Move, run: Run, state: TargetState, keys: set[Key]) -> dict[Key, list[Key]]:
    """Returns what differs, for each of these Services. What has moved, or is kept on purpose, is not compared."""
    if not move.wanted:
        return {}
    imported, wanted = move.imported, move.wanted
    kept = {p.key for p in imported.problems if p.effect is Effect.KEEPS} if imported else set()
    keys = {key for key in keys - kept if not is_activated(state.parts(key).service)}
    workloads = [w for w in (*wanted.bundle.workloads, *(w for w, _why in wanted.skipped)) if w.key in keys]
    objects = wanted.bundle.objects if workloads else []
    if imported:
        objects = [o.wanted for o in imported.objects.values() if run.imported or o.outcome is Outcome.UNCHANGED]
    known = {key: service.defaults for key, service in imported.services.items()} if imported else {}
    faults = compare(run.new, state, workloads, objects, Settings(pin_digests=run.params["pin_digests"]), known).faults
    of_objects = [key for key in map(key_of, objects) if faults.get(key)]
    return {key: [key] if faults.get(key) else of_objects for key in keys}


def rights(shift: Shift, run: Run) -> set[Right]:
    namespace, needed = shift.key.namespace, set()
    if shift.is_write:
        needed |= {Right(namespace, verb, api.REVISION) for verb in ("patch", "delete")}
    if shift.percent == 100 or (shift.forwarders and shift.needs_forwarder):
        needed |= {Right(namespace, "list", api.POD), Right(namespace, "get", api.POD, "proxy")}
    if shift.forwarders and shift.needs_forwarder:
        needed |= {
            Right(namespace, "list", api.NETWORK_POLICY),
            Right(namespace, "create", api.REVISION),
            Right(namespace, "update", api.CONFIGURATION, "finalizers"),
        }
        needed |= requests.rights(run.old.cluster, {shift.key: [RequestCheck(0), *shift.checks]})
    return needed


def take_steps(move: Move, run: Run) -> None:
    if not move.shifts:
        return
    # A forwarder makes room only once its steps have been watched.
    longest = max(sum(stage.seconds for stage in shift.stages()) for shift in move.shifts.values())
    starts = {key: shift.starts for key, shift in move.shifts.items()}
    room = Room(run.old, run.progress, Settings(wait_timeout=run.wait_timeout + longest), starts, run.stop.is_set)

    def forward(key: Key, _step_aside: Callable[[], None]) -> None:
        try:
            if refusal := room.refusal(key):
                raise refusal
            Shifter(move.shifts[key], run).forward()
        except KnopsError as error:
            run.fail(_by_kind(Problem.of("step-failed", error.about(key.title), Effect.FAILS, key), error), error)
        finally:
            room.leave(key)

    jobs = [Job(key, partial(forward, key), queue=room.queue_of(key)) for key in move.shifts]
    Scheduler(jobs, _SIDE_BY_SIDE, 0, room).run()


def take_back(move: Move, run: Run) -> None:
    """Claims each Service that the rollback has not yet, and gives it all its requests."""
    shifts = [shift for key, shift in move.shifts.items() if key not in run.shifted]
    each(partial(_for_rollback, Shifter.back, run), shifts, _SIDE_BY_SIDE)
    # Knative acts on every write to a Service, so these wait until no Route is left to change.
    each(partial(_for_rollback, Shifter.remove_note, run), _not_failed(shifts, run), _SIDE_BY_SIDE)


def remove_forwarders(move: Move, run: Run) -> None:
    """Comes after all requests are back, so that none waits for the end of another Service's forwarder."""
    shifts = [shift for key, shift in move.shifts.items() if key in run.shifted]
    each(partial(_for_rollback, Shifter.remove_forwarders, run), _not_failed(shifts, run), _SIDE_BY_SIDE)


def _not_failed(shifts: list[Shift], run: Run) -> list[Shift]:
    failed = {problem.key for problem in run.problems}
    return [shift for shift in shifts if shift.key not in failed]


def _for_rollback(work: Callable[[Shifter], None], run: Run, shift: Shift) -> None:
    try:
        # A Service that has been deleted has no requests to take back.
        with suppress(Deleted):
            work(Shifter(shift, run))
    except KnopsError as error:
        failure = KnopsError(f"{shift.key.title}: {error.cause}", error.way_out or "Run rollback.yml again")
        run.fail(Problem.of("step-failed", failure, Effect.FAILS, shift.key), error)
