# SPDX-License-Identifier: GPL-3.0-or-later
"""The option restart_pods: restart the pods whose ConfigMaps or Secrets the run changes, or else name them."""

from __future__ import annotations

from ..._core.lists import some
from ..._core.objects import Object
from ..._core.problem import Effect, Problem
from ..feature import Feature
from ..plan.import_plan import ImportPlan
from ..run.context import Run
from ..target.target import Target
from .apply import stale_pods
from .plan import changed_settings, not_restarted, readers


class Restarts(Feature):
    def __init__(self, params: Object) -> None:
        self._restarts = bool(params.get("restart_pods"))

    def plan(self, plan: ImportPlan, target: Target) -> ImportPlan:
        found = readers(plan, changed_settings(plan)) if plan.settings.check_mode else []
        if not (found and self._restarts):
            return plan.with_problems(not_restarted(found, check_mode=True))
        cause = f"The pods of {some(reader.key for reader in found)} would be restarted"
        return plan.with_problems([Problem("pods-restart", Effect.WARNS, cause)])

    def facts(self, plan: ImportPlan) -> Object:
        return {"restart_pods": self._restarts}

    def after_restore(self, plan: ImportPlan, run: Run) -> ImportPlan:
        return stale_pods(plan, run, self._restarts)
