# SPDX-License-Identifier: GPL-3.0-or-later
"""No policy refuses the parked Configuration. One dry run answers for a namespace."""

from __future__ import annotations

from collections.abc import Iterator

from .._model.problem import Effect, Problem
from .._plan.import_plan import ImportPlan
from .._target import dry_run
from .._target.target import Target


def problems(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    ready = [service for key, service in plan.services.items() if key not in plan.awaiting_dry_run]
    samples = {service.workload.namespace: service for service in ready if service.numbering.parks}
    for service in samples.values():
        try:
            dry_run.parking(target.cluster, service.manifest, service.parts.configuration)
        except dry_run.Unfit as error:
            yield Problem.of(error, Effect.STOPS_RUN)
