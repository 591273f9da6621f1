# SPDX-License-Identifier: GPL-3.0-or-later
"""The problems that the source showed, without those about an object that stays behind and that the target has."""

from __future__ import annotations

from ..._backup.wanted import Wanted
from ..._core.problem import Problem
from ..plan.import_plan import ImportPlan
from ..target.target import Target


def problems(plan: ImportPlan, target: Target) -> list[Problem]:
    return at(target, plan.wanted)


def at(target: Target, wanted: Wanted) -> list[Problem]:
    exists = target.presence(problem.missing for problem in wanted.problems if problem.missing)
    return [p for p in wanted.problems if not (p.missing and exists.get(p.missing))]
