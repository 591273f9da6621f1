# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_verify does."""

from __future__ import annotations

from .._cluster.client import Cluster
from .._model.bundle import Workload
from .._model.objects import Object, dig, uid
from .._model.outcome import Outcome
from .._model.parts import ServiceParts
from .._module.results import entry
from .._module.run import Call
from .._plan.invariant import Fault
from .._plan.settings import Settings
from .._progress import Progress
from .._report.differences import sentence, summed_up
from .._source.wanted import load
from .._target.target import Target
from .._verify.comparison import compare

_PATIENCE_SECONDS = 5


def verify(call: Call, progress: Progress) -> Object:
    settings = Settings.from_params(call.params)
    with Cluster(call.params, "target") as cluster:
        wanted = load(call.params, cluster.namespace, progress)
        workloads, objects, target = wanted.bundle.workloads, wanted.bundle.objects, Target(cluster)
        with progress.phase("comparing the target with the backup"):
            state = target.read(workloads, objects, _PATIENCE_SECONDS)
            comparison = compare(target, state, workloads, objects, settings, {})
    differences = comparison.differences
    services = [_entry(workload, state.parts(workload.key), comparison.faults[workload.key]) for workload in workloads]
    warnings = [
        *wanted.bundle.warnings,
        *(f"{workload.title}: not compared: {why}" for workload, why in wanted.skipped),
    ]
    if any(uid(parts.of_kind(key.kind)) in wanted.source_uids for key, parts in state.services.items()):
        warnings.append("The source and the target are the same cluster, so Services were compared with themselves.")
    matching = sum(not comparison.faults[workload.key] for workload in workloads)
    result: Object = {
        "changed": False,
        "matches": not differences,
        "differences": differences,
        "summary": {"matching": matching, "differing": len(services) - matching},
        "services": services,
        "unchecked": comparison.unchecked,
        "warnings": warnings,
    }
    if differences and call.params["strict"]:
        result |= {"failed": True, "msg": summed_up(differences)}
    return result


def _entry(workload: Workload, parts: ServiceParts, faults: list[Fault]) -> Object:
    if faults:
        result = entry(workload, Outcome.DIFFERS, sentence({"namespace": workload.namespace, **faults[0]._asdict()}))
    else:
        result = entry(workload, Outcome.MATCHES)
    return result | {"url": dig(parts.of_kind(workload.kind), "status", "url") or "", "traffic": parts.served}
