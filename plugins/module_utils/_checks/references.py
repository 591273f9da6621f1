# SPDX-License-Identifier: GPL-3.0-or-later
"""What the pods refer to is in the backup or at the target."""

from __future__ import annotations

from collections.abc import Iterator

from .._bundle import uses
from .._kinds import handler_of
from .._model.problem import Effect, Problem
from .._plan import references
from .._plan.import_plan import ImportPlan
from .._target.target import Target


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    made = uses.made_from(plan.wanted.bundle.objects)
    exists = {key: found for key, found in plan.target.referenced.items() if key not in made}
    for key in sorted(exists):
        if exists[key] is None:
            yield Problem(Effect.UNCHECKED, f"whether {key} exists: we may not list them")
    for service in plan.changing:
        workload = service.source
        if missing := sorted(key for key in references.required(workload) if exists.get(key) is False):
            words = sorted({str(handler_of(key).include) for key in missing})
            yield Problem(
                Effect.FAILS,
                f"{workload.title}: it needs {', '.join(map(str, missing))}, "
                "which neither the backup nor the target has",
                f"Create that at the target, or export with {' and '.join(words)} in include",
                workload.key,
            )
