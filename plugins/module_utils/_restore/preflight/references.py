# SPDX-License-Identifier: GPL-3.0-or-later
"""What the pods refer to is in the backup or at the target."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.problem import Effect, Problem
from ..._kinds import handler_of
from ..._references import edges
from ..plan.import_plan import ImportPlan
from ..services.plan import references
from ..target.target import Target


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    made = edges.made_from(plan.wanted.bundle.objects)
    exists = {key: found for key, found in plan.target.referenced.items() if key not in made}
    for key in sorted(exists):
        if exists[key] is None:
            yield Problem("not-listed", Effect.UNCHECKED, f"whether {key} exists: we may not list them")
    for service in plan.changing:
        workload = service.source
        if missing := sorted(key for key in references.required(workload) if exists.get(key) is False):
            words = sorted({str(handler_of(key).include) for key in missing})
            yield Problem(
                "reference-missing",
                Effect.FAILS,
                f"{workload.title}: it needs {', '.join(map(str, missing))}, "
                "which neither the backup nor the target has",
                f"Create that at the target, or export with {' and '.join(words)} in include",
                workload.key,
            )
