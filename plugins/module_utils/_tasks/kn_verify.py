# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_verify does."""

from __future__ import annotations

from .._bundle import behind
from .._checks import left_behind
from .._cluster.client import Cluster
from .._errors import KnopsError
from .._model.bundle import Workload
from .._model.objects import Object, dig, uid
from .._model.outcome import Outcome
from .._model.parts import ServiceParts
from .._module.results import entry
from .._module.run import Call
from .._plan import object_readiness, sinks
from .._plan.invariant import Fault
from .._plan.settings import Settings
from .._plan.target_state import TargetState
from .._progress import Progress
from .._report.differences import sentence, summed_up
from .._source.load import load
from .._target.target import Target
from .._transform.wanted import Wanted
from .._verify import leftovers
from .._verify.comparison import Comparison, compare
from .sides import sides
from .verify_requests import add_answers

_PATIENCE_SECONDS = 5


def verify(call: Call, progress: Progress) -> Object:
    settings = Settings.from_params(call.params, call.check_mode)
    with Cluster(call.params, "target") as cluster:
        wanted = load(call.params, cluster.namespace, progress, may_stay_sealed=True)
        workloads, objects, target = wanted.bundle.workloads, wanted.bundle.objects, Target(cluster)
        with progress.phase("comparing the target with the backup"):
            state = target.read(workloads, objects, _PATIENCE_SECONDS)
            comparison = compare(target, state, workloads, objects, settings, {})
        comparison, of_checks = add_answers(comparison, wanted, state, target, settings, progress)
        extra = leftovers.find(wanted, target, settings, call.params.get("source"))
        comparison = Comparison(comparison.faults | extra.faults, [*comparison.unchecked, *extra.unchecked])
        problems = [*left_behind.at(target, wanted), *object_readiness.problems(state.objects.values())]
    problems += [problem for workload in workloads for problem in sinks.problems(workload, state.parts(workload.key))]
    differences = comparison.differences
    services = [_entry(workload, state.parts(workload.key), comparison.faults[workload.key]) for workload in workloads]
    services += [_entry(m.workload, m.parts, comparison.faults[m.key]) for m in extra.found if m.workload and m.parts]
    warnings = [
        *wanted.bundle.warnings,
        *map(str, behind.in_one(problems)),
        *of_checks,
        *extra.warnings,
        *(f"{workload.title}: not compared: {why}" for workload, why in wanted.skipped),
    ]
    void = _why_void(wanted, state)
    matching = sum(not comparison.faults[workload.key] for workload in workloads)
    result: Object = {
        "changed": False,
        "matches": not (differences or void),
        "differences": differences,
        "summary": {"matching": matching, "differing": len(services) - matching},
        "services": services,
        "unchecked": comparison.unchecked,
        "warnings": warnings,
        **sides(call.params, cluster),
    }
    if not call.params["strict"]:
        warnings += [str(void)] if void else []
    elif void or differences:
        result |= {"failed": True, "msg": str(void) if void else summed_up(differences)}
    return result


def _why_void(wanted: Wanted, state: TargetState) -> KnopsError | None:
    """Why finding no difference would prove nothing."""
    if not wanted.bundle.workloads:
        return KnopsError("No Service was compared, since none is selected", "check namespaces, names and the source")
    if any(uid(parts.of_kind(key.kind)) in wanted.source_uids for key, parts in state.services.items()):
        return KnopsError(
            "The source and the target are the same cluster, so Services were compared with themselves",
            "Give the target another kubeconfig or context",
        )
    return None


def _entry(workload: Workload, parts: ServiceParts, faults: list[Fault]) -> Object:
    if faults:
        result = entry(workload, Outcome.DIFFERS, sentence({"namespace": workload.namespace, **faults[0]._asdict()}))
    else:
        result = entry(workload, Outcome.MATCHES)
    return result | {"url": dig(parts.of_kind(workload.kind), "status", "url") or "", "traffic": parts.served}
