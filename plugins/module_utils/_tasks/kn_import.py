# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_import does: load, plan, and then print the plan or carry it out."""

from __future__ import annotations

from .._apply.executor import carry_out
from .._apply.run import Run, now
from .._apply.signals import stop_on_signal
from .._apply.tally import Tally
from .._cluster.client import Cluster
from .._errors import KnopsError
from .._model.objects import Key, Object
from .._model.problem import Effect, Problem
from .._module.run import Call
from .._plan import removal_results, results
from .._plan.import_plan import ImportPlan
from .._plan.settings import Settings, State
from .._prepare.prepare import prepare
from .._progress import Progress
from .._report.differences import summed_up
from .._source.load import load
from .._target.target import Target
from .._verify.comparison import compare
from .approval import identified
from .import_result import import_result
from .release_holds import release_holds
from .sides import sides


def restore(call: Call, progress: Progress) -> Object:
    settings = Settings.from_params(call.params, call.check_mode)
    if settings.release_holds:
        return release_holds(call, progress)
    read_at, is_absent = now(), settings.state is State.ABSENT
    with Cluster(call.params, "target") as cluster:
        wanted = load(call.params, cluster.namespace, progress, may_stay_sealed=is_absent)
        target = Target(cluster)
        with progress.phase("checking the Services with the target"):
            plan = identified(prepare(wanted, target, settings, call.params.get("source")), call.params)
        tally = Tally(plan.services_in_all, progress, settings.check_mode)
        tally.record_new([*results.left_out(plan), *removal_results.left_out(plan)])
        if not settings.check_mode:
            with stop_on_signal() as stop:
                plan = carry_out(plan, Run(target, progress, tally, stop, read_at))
        elif not plan.is_stopped and not settings.gives_up(tally.failures):
            tally.record_new([*results.planned(plan), *removal_results.planned(plan)])
        tally.record_new([*results.unreached(plan), *removal_results.not_started(plan, "the run was stopped")])
        verdict: Object = {}
        if settings.verify and not (settings.check_mode or plan.is_stopped or is_absent):
            with progress.phase("comparing the target with the backup"):
                plan, verdict = _verify(plan, target, tally)
        tally.warnings += [f"The target warns: {text}" for text in cluster.warnings]
    return import_result(plan, tally, call.diff) | verdict | sides(call.params, cluster)


def _verify(plan: ImportPlan, target: Target, tally: Tally) -> tuple[ImportPlan, Object]:
    """Compare what the import reports as right, from a new reading where it has written."""

    def is_restored(key: Key) -> bool:
        outcome = tally.outcome(key)
        return outcome is not None and outcome.is_restored

    workloads = [service.source for key, service in plan.services.items() if is_restored(key)]
    objects = [obj.wanted for key, obj in plan.objects.items() if is_restored(key)]
    defaults = {key: service.defaults for key, service in plan.services.items()}
    try:
        state = target.read(workloads, objects, 0) if tally.changed else target.refreshed(plan.target)
        comparison = compare(target, state, workloads, objects, plan.settings, defaults)
    except KnopsError as error:
        return plan.with_problems([Problem.of(error, Effect.STOPS_RUN)]), {"matches": False, "differences": []}
    differences = comparison.differences
    problems = [Problem(Effect.UNCHECKED, text) for text in comparison.unchecked]
    if differences:
        problems.append(Problem(Effect.STOPS_RUN, summed_up(differences)))
    matches = not (differences or tally.has_failures)
    return plan.with_problems(problems), {"matches": matches, "differences": differences}
