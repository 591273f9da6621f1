# SPDX-License-Identifier: GPL-3.0-or-later
"""Each namespace is there, or may be created."""

from __future__ import annotations

from collections.abc import Iterator

from .._model.problem import Effect, Problem
from .._plan.import_plan import ImportPlan
from .._target.target import Target


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    for key, service in plan.services.items():
        if key.namespace in plan.target.terminating_namespaces:
            cause = f"{service.workload.title}: its namespace is being deleted at the target"
            yield Problem(Effect.FAILS, cause, "Run again once it is gone", key)
    if plan.new_namespaces and not plan.settings.create_namespace:
        cause = f"The target has no namespace {', '.join(plan.new_namespaces)}"
        yield Problem(Effect.STOPS_RUN, cause, "Create it, or set create_namespace to true")
