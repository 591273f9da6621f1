# SPDX-License-Identifier: GPL-3.0-or-later
"""The target's webhooks and policies accept each object that would be written."""

from __future__ import annotations

from collections.abc import Iterator

from ..._cluster.errors import ApiError
from ..._core.parallel import each
from ..._core.problem import Effect, Problem
from ..objects import send
from ..objects.plan import ObjectPlan
from ..plan.import_plan import ImportPlan
from ..target.target import Target


def problems(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    def refusal(obj: ObjectPlan) -> Problem | None:
        try:
            send.send(target.cluster, plan.target.kinds[obj.key], obj, dry_run=True)
        except ApiError as error:
            # The check of the rights names a missing one, with all others.
            if error.lacks_right or error.reason == "AlreadyExists":
                return None
            # Kubernetes looks up a RoleBinding's Role, which this run may still have to create.
            awaited = (plan.objects.get(key) for key in plan.dependencies.needs.get(obj.key, []))
            if error.status == 404 and any(needed and needed.found is None for needed in awaited):
                return None
            if not error.is_refusal:
                raise
            way_out = "Mend that at the target, or change the object with patches"
            return Problem(
                "refused-by-target", Effect.FAILS, f"{obj.key}: the target refuses it: {error.detail}", way_out, obj.key
            )
        return None

    absent = plan.target.absent_namespaces
    written = [obj for key, obj in plan.objects.items() if obj.outcome.is_write and key.namespace not in absent]
    yield from filter(None, each(refusal, written))
