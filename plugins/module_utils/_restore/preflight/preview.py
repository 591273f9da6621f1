# SPDX-License-Identifier: GPL-3.0-or-later
"""In check mode, the warnings that a real run gives at its end: objects that do not work, Revisions without a sink."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.problem import Problem
from ..objects import readiness
from ..plan.import_plan import ImportPlan
from ..services.plan import sinks
from ..target.target import Target


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    if not plan.settings.check_mode:
        return
    yield from readiness.problems(o.found for o in plan.objects.values() if o.found and not o.outcome.is_write)
    for service in plan.services.values():
        yield from sinks.problems(service.workload, service.parts)
