# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_import does. _restore/pipeline.py has the run."""

from __future__ import annotations

from .._backup import matched
from .._core.clock import now
from .._core.errors import KnopsError
from .._core.objects import Object
from .._core.outcome import Outcome
from .._core.problem import Effect, Problem
from .._core.progress import Progress
from .._module.run import Call
from .._report.differences import summed_up
from .._restore import pipeline
from .._restore.apply import last_match
from .._restore.plan.import_plan import ImportPlan
from .._restore.run.tally import Tally
from .._restore.services.apply.release import Released, release_holds
from .._restore.settings import State
from .._restore.target.apply import TargetCluster
from .._restore.target.target import Target
from .._restore.verify import compare
from .._source.options import ExportOptions
from .import_result import counts, import_result
from .sides import sides


def restore(call: Call, progress: Progress, notes_match: bool = True) -> Object:
    began = now()
    settings, features = pipeline.read_options(call.params, call.check_mode)
    with TargetCluster(call.params, "target") as cluster:
        target = Target(cluster, None if call.check_mode else progress)
        if settings.release_holds:
            return _released(release_holds(target, ExportOptions.from_params(call.params), settings, progress))
        plan, tally = pipeline.restore(call.params, settings, features, target, progress)
        verdict: Object = {}
        if settings.verify and not (settings.check_mode or plan.is_stopped or settings.state is State.ABSENT):
            with progress.phase("comparing the target with its source"):
                plan, verdict = _verify(plan, target, tally)
        tally.warnings += [f"The target warns: {text}" for text in cluster.warnings]
        result = import_result(plan, tally, call.diff) | verdict | sides(call.params, cluster)
        if notes_match and not result.get("failed") and _is_worth_a_note(call, plan, tally):
            src = call.params.get("src")
            source = f"the backup {matched.title_of(src)}" if src else result["source"]
            time = (src and matched.time_of(src)) or began
            services = filter(tally.is_restored, plan.services)
            result["warnings"] += last_match.note(cluster, services, settings.origin, source, time)
    return result


def _is_worth_a_note(call: Call, plan: ImportPlan, tally: Tally) -> bool:
    """A migration that is repeated sends no write at all. Only a standby's sync notes that it still matches."""
    is_sync = call.params.get("dormant") or call.params.get("prune")
    return not call.check_mode and plan.settings.state is State.PRESENT and bool(tally.changed or is_sync)


def _released(released: Released) -> Object:
    services = released.services
    failures = [service["message"] for service in services if service["outcome"] == Outcome.FAILED.value]
    result: Object = {
        "changed": bool(services),
        "summary": counts(services),
        "services": services,
        "objects": [],
        "unchecked": [],
        "warnings": [] if services else [f"No selected Service is held in namespace {', '.join(released.namespaces)}."],
    }
    return result | ({"failed": True, "msg": "\n".join(failures)} if failures else {})


def _verify(plan: ImportPlan, target: Target, tally: Tally) -> tuple[ImportPlan, Object]:
    """Compare what the import reports as right, from a new reading where it has written."""

    workloads = [service.source for key, service in plan.services.items() if tally.is_restored(key)]
    objects = [obj.wanted for key, obj in plan.objects.items() if tally.is_restored(key)]
    defaults = {key: service.defaults for key, service in plan.services.items()}
    try:
        state = target.read(workloads, objects, 0) if tally.changed else target.refreshed(plan.target)
        comparison = compare(target, state, workloads, objects, plan.settings, defaults)
    except KnopsError as error:
        return plan.with_problems([Problem.of("run-failed", error, Effect.STOPS_RUN)]), {
            "matches": False,
            "differences": [],
        }
    differences = comparison.differences
    problems = [Problem("not-compared", Effect.UNCHECKED, text) for text in comparison.unchecked]
    if differences:
        problems.append(Problem("target-differs", Effect.STOPS_RUN, summed_up(differences)))
    matches = not (differences or tally.has_failures)
    return plan.with_problems(problems), {"matches": matches, "differences": differences}
