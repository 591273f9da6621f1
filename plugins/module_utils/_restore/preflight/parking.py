# SPDX-License-Identifier: GPL-3.0-or-later
"""No policy refuses the parked Configuration. One dry run answers for a namespace."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.problem import Effect, Problem
from ..plan.import_plan import ImportPlan
from ..services import dry_run
from ..target.target import Target


def problems(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    ready = [service for key, service in plan.services.items() if key not in plan.awaiting_dry_run]
    samples = {service.workload.namespace: service for service in ready if service.numbering.parks}
    for service in samples.values():
        try:
            dry_run.parking(target.cluster, service.manifest, service.parts.configuration)
        except dry_run.Unfit as error:
            yield Problem.of("target-unfit", error, Effect.STOPS_RUN)
