# SPDX-License-Identifier: GPL-3.0-or-later
"""Plans the runs that go forward. The clusters are read and asked, and nothing is written."""

from __future__ import annotations

from dataclasses import replace

from .._backup.selection import Selection
from .._backup.wanted import Wanted
from .._core.errors import KnopsError
from .._core.lists import some
from .._core.objects import key_of
from .._restore import pipeline as restore
from .._restore.plan.import_plan import ImportPlan
from .._source.load import load
from .._source.options import ExportOptions
from . import preflight, read
from .activate import plan as hand_overs
from .plan import actors
from .plan.move import Move, marks_of, of_activation
from .plan.sides import SOURCE, TARGET, Sides
from .run import Run, SourceIsDown, is_down
from .shift import run as shifts
from .shift.plan import Options, read_steps


def cut_over(run: Run) -> Move:
    shares, options = read_steps(run.params["steps"]), Options.from_params(run.params)
    params = run.params | {"dormant": True, "expect_plan": None, "verify": False}
    settings, run.features = restore.read_options(params, run.check_mode)
    imported = restore.planned(params, replace(settings, is_cut_over=True), run.features, run.new, run.progress)

    taken = read.as_imported(run)
    sides = _around(imported.wanted, run, taken)
    sides = replace(sides, target=sides.target and sides.target.after(imported, run.new.cluster.dormant))
    move = Move(sides, imported.wanted, _without_moved(_without_shifts(imported)))
    move = shifts.with_ways(shifts.planned(move, run, shares, options), run)
    move = move.with_problems(actors.unheard(sides, [key for key, shift in move.shifts.items() if shift.steps]))
    if shares[-1] == 100:
        marks = marks_of(sides.target, sides.selected_at_target(), is_on=True)
        move = replace(move, hand_overs=hand_overs.forward(sides, taken), marks=marks)
    else:
        # An earlier run may have been killed between a wave's requests and its schedules.
        moved = replace(sides, selected=frozenset(filter(sides.has_moved, sides.selected)))
        move = replace(move, hand_overs=hand_overs.forward(moved, taken))
    return preflight.checked(move, run)


def _without_shifts(plan: ImportPlan) -> ImportPlan:
    """Any other import warns of a Service that forwards. A cut-over shows that in its table."""
    return replace(plan, wanted=replace(plan.wanted, bundle=replace(plan.wanted.bundle, shifted={})))


def _without_moved(plan: ImportPlan) -> ImportPlan:
    """Returns the import without the Services that have moved, and what only they use, so that it names neither."""
    bundle = plan.wanted.bundle
    kept = {problem.key for problem in plan.problems if problem.code == "has-moved"}
    moved = {workload.key for workload in bundle.workloads if workload.key in kept}
    if not moved:
        return plan
    named = {*plan.objects, *(problem.key for problem in plan.problems)}
    workloads = [workload for workload in bundle.workloads if workload.key not in moved]
    bundle = replace(bundle, workloads=workloads, objects=[obj for obj in bundle.objects if key_of(obj) in named])
    problems = tuple(problem for problem in plan.problems if problem.key not in moved)
    return replace(plan, wanted=replace(plan.wanted, bundle=bundle), problems=problems)


def shift(run: Run, percent: int) -> Move:
    """Plans a cut-over with one step, and with neither an import nor a hand-over."""
    if not 0 <= percent <= 100:
        raise KnopsError(f"percent is {percent}", "set it to a number from 0 to 100")
    options, nothing = Options.from_params(run.params), Selection(include=frozenset())
    params = run.params | {"source": run.connections[SOURCE], "on_operator_owned": "detach", "takes_account": False}
    wanted = load(params, (run.target if run.connections[TARGET] else run.source).namespace, run.progress)
    move = shifts.planned(Move(_around(wanted, run, nothing, with_target=False), wanted), run, (percent,), options)
    # A smaller share needs no target.
    if any(planned.needs_target for planned in move.shifts.values()):
        move = shifts.with_ways(replace(move, sides=read.with_target(move.sides, run, nothing)), run)
    return preflight.checked(move, run)


def activation(run: Run) -> Move:
    options = ExportOptions.from_params(run.params)
    sides = read.target_alone(run, options) if run.params.get("source_is_down") else _both(run, options)
    if lacking_keys := [key.title for key in sides.selected if not sides.at_target(key)]:
        raise KnopsError(f"The target has no Service {some(lacking_keys)}", "import it with dormant, or exclude it")
    planned = hand_overs.forward(sides, options.selection)
    return preflight.checked(Move(sides, hand_overs=planned, marks=of_activation(sides)), run)


def switch(run: Run, on: bool) -> Move:
    """Plans one cluster's half of an activation."""
    options = ExportOptions.from_params(run.params)
    sides = read.target_alone(run, options)
    planned = hand_overs.in_one_cluster(sides, options.selection, on)
    return preflight.checked(Move(sides, hand_overs=planned, marks=of_activation(sides, on)), run)


def _both(run: Run, options: ExportOptions) -> Sides:
    try:
        sides = read.source_alone(run, options)
    except KnopsError as error:
        if is_down(error):
            raise SourceIsDown(error.cause, "If the source is down, set source_is_down") from None
        raise
    return read.with_target(sides, run, options.selection)


def _around(wanted: Wanted, run: Run, taken: Selection, with_target: bool = True) -> Sides:
    """Reads what lies around the Services that an import has selected."""
    selected = {workload.key for workload in wanted.before_maps.workloads}
    namespaces = {key.namespace for key in selected}
    source = read.side(run.source, SOURCE, read.services_in(run.source, namespaces), namespaces, taken)
    sides = read.paired(source, selected & source.services.keys(), run.params)
    return read.with_target(sides, run, taken) if with_target else sides
