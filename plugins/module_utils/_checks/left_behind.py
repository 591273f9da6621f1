# SPDX-License-Identifier: GPL-3.0-or-later
"""What the source showed, less what stays behind and the target has anyway."""

from __future__ import annotations

from .._bundle.behind import StaysBehind
from .._model.problem import Problem
from .._plan.import_plan import ImportPlan
from .._target.target import Target
from .._transform.wanted import Wanted


def problems(plan: ImportPlan, target: Target) -> list[Problem]:
    return at(target, plan.wanted)


def at(target: Target, wanted: Wanted) -> list[Problem]:
    exists = target.presence(problem.missing for problem in wanted.problems if isinstance(problem, StaysBehind))
    return [p for p in wanted.problems if not (isinstance(p, StaysBehind) and exists.get(p.missing))]
