# SPDX-License-Identifier: GPL-3.0-or-later
"""What a real run finds out at its end, as far as a preview can tell it."""

from __future__ import annotations

from collections.abc import Iterator

from .._bundle import behind
from .._model.problem import Effect, Problem
from .._plan import object_readiness, restarts, sinks
from .._plan.import_plan import ImportPlan
from .._target.target import Target


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    if not plan.settings.check_mode:
        return
    yield from object_readiness.problems(o.found for o in plan.objects.values() if o.found and not o.outcome.is_write)
    for service in plan.services.values():
        yield from sinks.problems(service.workload, service.parts)
    readers = restarts.readers(plan, restarts.changed_settings(plan))
    if not plan.settings.restart_pods:
        yield from restarts.not_restarted(readers, check_mode=True)
    elif readers:
        yield Problem(Effect.WARNS, f"The pods of {behind.some(reader.key for reader in readers)} would be restarted")
