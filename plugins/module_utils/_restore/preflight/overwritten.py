# SPDX-License-Identifier: GPL-3.0-or-later
"""Name each object whose edit at the target, or whose origin, this run replaces."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.problem import Effect, Problem
from ..plan.import_plan import ImportPlan
from ..target.target import Target


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    for key, obj in plan.objects.items():
        yield from (Problem("overwritten", Effect.WARNS, text, key=key) for text in obj.warnings)
