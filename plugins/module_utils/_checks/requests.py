# SPDX-License-Identifier: GPL-3.0-or-later
"""What is known of the option "checks" before any request is sent."""

from __future__ import annotations

from collections.abc import Iterator

from .._model.problem import Effect, Problem
from .._plan import request_checks
from .._plan.import_plan import ImportPlan
from .._target import requests
from .._target.rights import Right
from .._target.target import Target


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    settings = plan.settings
    for warning in request_checks.unused(settings.checks, settings.ingress, plan.wanted):
        yield Problem(Effect.WARNS, warning)
    if settings.check_mode and settings.checks:
        yield Problem(Effect.UNCHECKED, "whether the Services pass the checks, since check mode sends no request")


def rights(plan: ImportPlan) -> set[Right]:
    chosen = request_checks.by_workload(plan.settings.checks, plan.wanted)
    return {right for key in plan.services for right in requests.rights(key.namespace, chosen.get(key, []))}
