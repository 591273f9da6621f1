# SPDX-License-Identifier: GPL-3.0-or-later
"""The target serves the kind of each object, or the object is one that we can do without."""

from __future__ import annotations

from collections.abc import Iterator

from .._kinds import handler_of
from .._model.objects import Key
from .._model.problem import Effect, Problem
from .._plan.import_plan import ImportPlan
from .._target.rights import Right, lacking
from .._target.target import Target


def problems(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    for key, obj in plan.objects.items():
        if handler_of(key).optional and not _may_make(plan, target, key):
            cause = f"{key} is left out, as the target does not let us make it. Its DomainMapping may need it"
            yield Problem(Effect.SKIPS, cause, key=key)
        elif key not in plan.target.kinds:
            cause = f"{key}: the target has no {key.kind} in {obj.wanted['apiVersion']}"
            yield Problem(Effect.FAILS, cause, "Install that, or leave it out of include", key)


def _may_make(plan: ImportPlan, target: Target, key: Key) -> bool:
    kind = plan.target.kinds.get(key)
    if kind is None or not plan.target.may_list(key):
        return False
    return key in plan.target.objects or not lacking(target.cluster, [Right(key.namespace, "create", kind)])
