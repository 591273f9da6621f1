# SPDX-License-Identifier: GPL-3.0-or-later
"""Create the namespaces and ServiceAccounts that the remaining dry runs need, and make those."""

from __future__ import annotations

from dataclasses import replace

from ..._cluster.errors import ApiError
from ..._core.outcome import Outcome
from ..._core.parallel import each
from ..._kinds import api
from ..objects.apply import write
from ..plan import results
from ..plan.import_plan import ImportPlan
from ..preflight import dry_runs
from ..run.context import Run
from ..services.plan import references


def create(plan: ImportPlan, run: Run) -> ImportPlan:
    if run.stop.is_set() or plan.settings.gives_up(run.tally.failures):
        return plan
    with run.progress.phase("checking the Services with the target"):
        each(lambda name: _create_namespace(plan, run, name), plan.new_namespaces)
        waiting = [service for key, service in plan.services.items() if key in plan.awaiting_dry_run]
        accounts = {references.account_of(service.source) for service in waiting}
        written = [obj for key, obj in plan.objects.items() if key in accounts]
        plan = plan.with_problems(filter(None, each(lambda obj: write.restore(plan, obj, run), written)))
        return dry_runs.catch_up_for_namespaces(plan, run.target)


def _create_namespace(plan: ImportPlan, run: Run, name: str) -> None:
    bundle = plan.wanted.bundle
    meta = {
        "name": name,
        "labels": bundle.namespaces.get(name, {}),
        "annotations": bundle.namespace_annotations.get(name, {}),
    }
    result = results.of_new_namespace(name)
    try:
        run.target.cluster.create(api.NAMESPACE, {"apiVersion": "v1", "kind": "Namespace", "metadata": meta})
    except ApiError as error:
        if error.reason != "AlreadyExists":
            run.tally.record(replace(result, outcome=Outcome.FAILED, message=str(error), changes=[]))
            raise
    run.tally.record(result)
