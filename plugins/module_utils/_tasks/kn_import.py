# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_import does."""

from __future__ import annotations

from .._apply.objects import close
from .._apply.run import Run
from .._apply.signals import stop_on_signal
from .._cluster.client import Cluster
from .._errors import KnopsError
from .._model.objects import Object
from .._module.run import Call
from .._plan.plan import Order
from .._plan.settings import Settings
from .._preflight.ledger import Ledger
from .._preflight.preflight import Preflight
from .._preflight.target import Target
from .._progress import Progress
from .._source.wanted import load
from .kn_verify import compare, summed_up


def restore(call: Call, progress: Progress) -> Object:
    settings = Settings.from_params(call.params)
    with Cluster(call.params, "target") as cluster:
        wanted = load(call.params, cluster.namespace, progress)
        ledger = Ledger(len(wanted.bundle.workloads) + len(wanted.skipped), progress, call.check_mode)
        ledger.warnings += wanted.bundle.warnings
        for workload, why in wanted.skipped:
            ledger.skip(workload, why)
        preflight = Preflight(Target(cluster), wanted, settings, ledger)
        with progress.phase("checking the Services with the target"):
            preflight.run()
        verdict: Object = {}
        try:
            if call.check_mode and not ledger.fatal:
                _preview(preflight)
            elif not ledger.fatal:
                with stop_on_signal() as stop:
                    Run(preflight, progress, stop).everything()
            if call.params["verify"] and not (call.check_mode or ledger.fatal):
                with progress.phase("comparing the target with the backup"):
                    verdict = _verify(preflight)
        except KnopsError as error:
            ledger.fatal.append(str(error))
        for workload in preflight.workloads.values():
            if workload.key not in ledger.services:
                ledger.skip(workload, "not started, since the run was stopped.", warn=False)
        ledger.warnings += [f"The target warns: {text}" for text in cluster.warnings]
    return ledger.result(call.diff) | verdict


def _preview(preflight: Preflight) -> None:
    ledger = preflight.ledger
    for name in preflight.new_namespaces:
        ledger.unchecked.append(f"whether the target accepts the objects of namespace {name}, which does not exist yet")
    for key in sorted(preflight.deferred & preflight.workloads.keys()):
        if key.namespace not in preflight.new_namespaces:
            ledger.unchecked.append(f"whether the target accepts {key}, whose ServiceAccount does not exist yet")
    ledger.warnings += [f"Not checked: {text}." for text in ledger.unchecked]
    if preflight.settings.gives_up(ledger.failures):
        return
    for plan in preflight.plans.values():
        ledger.finish(plan, plan, plan.site)
        ledger.changed |= plan.order is not Order.NONE
    for object_plan in preflight.objects.values():
        close(preflight, object_plan)
        ledger.changed |= object_plan.outcome != "unchanged"


def _verify(preflight: Preflight) -> Object:
    """Compare what the import reports as right, from a new reading where it has written."""
    ledger, target, done = preflight.ledger, preflight.target, ("created", "updated", "unchanged")
    workloads = [workload for key, workload in preflight.workloads.items() if ledger.outcome(key) in done]
    objects = [obj for key, obj in preflight.backed_up.items() if ledger.outcome(key) in done]
    if ledger.changed:
        target.read(workloads)
        target.read_objects(objects)
    found = compare(target, workloads, objects, preflight.settings, preflight.defaults, ledger.unchecked)
    differences = [difference for listed in found.values() for difference in listed]
    if differences:
        ledger.fatal.append(summed_up(differences))
    return {"matches": not differences, "differences": differences}
