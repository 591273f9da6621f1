# SPDX-License-Identifier: GPL-3.0-or-later
"""The wait between a SinkBinding and its Services.

Its status says nothing of its sink while its subject is missing, so a dry run must show that the target injects.
"""

from __future__ import annotations

from ...._cluster.errors import ApiError
from ...._core.objects import template_of
from ...._kinds.api import CONFIGURATION, SERVICE
from ...._kinds.sink_binding import names_a_sink
from ...._references import edges
from ...plan.import_plan import ImportPlan
from ...run.context import Run, poll
from ...services.plan.service_plan import ServicePlan
from .. import readiness
from ..plan import ObjectPlan

# For the sink to get its address.
_SECONDS = 60


def subjects(plan: ImportPlan, binding: ObjectPlan) -> list[ServicePlan]:
    """Those that this run changes, and that wait for the SinkBinding."""
    return [
        service
        for service in plan.changing
        if binding.key in plan.dependencies.follows.get(service.source.key, [])
        and edges.binds(binding.wanted, service.source)
    ]


def wait(plan: ImportPlan, binding: ObjectPlan, run: Run) -> None:
    """If it never comes to that, the last stage names the Revisions that lack the address."""
    key, cluster, subject = binding.key, run.target.cluster, subjects(plan, binding)[0]

    def awaited(waited: float) -> str | None:
        if waited >= min(_SECONDS, plan.settings.wait_timeout) or _is_injected(subject, run):
            return None
        if waited >= readiness.SECONDS_FOR_A_STATUS:
            found = cluster.get(plan.target.kinds[key], key.namespace, key.name)
            if found is None or not readiness.has_status(found):
                return None
        return f"its sink's address to be injected into {subject.workload.title}"

    poll(run, str(key), awaited)


def _is_injected(service: ServicePlan, run: Run) -> bool:
    cluster, workload = run.target.cluster, service.workload
    kind = SERVICE if service.is_service else CONFIGURATION
    try:
        if service.parts.of_kind(workload.kind):
            stored = cluster.patch(kind, workload.namespace, workload.name, [], dry_run=True)
        else:
            stored = cluster.create(kind, service.manifest, dry_run=True)
    except ApiError as error:
        if not error.is_refusal and error.status not in (404, 409):
            raise
        # No dry run will tell. The Service's own write says what is wrong, if anything is.
        return True
    return names_a_sink(template_of(stored)["spec"])
