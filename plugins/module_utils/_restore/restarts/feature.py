# SPDX-License-Identifier: GPL-3.0-or-later
"""The option restart_pods: restart the pods whose ConfigMaps or Secrets the run changes, or else name them."""

from __future__ import annotations

from ..._core.clock import now
from ..._core.lists import some
from ..._core.objects import Object
from ..._core.problem import Effect, Problem
from ..feature import Feature
from ..plan.import_plan import ImportPlan
from ..run.context import Run
from ..run.tally import Tally
from ..target.target import Target
from .apply import note_restart, stale_pods
from .plan import Reader, changed_settings, has_pods, not_restarted, readers, with_notes


class Restarts(Feature):
    def __init__(self, params: Object) -> None:
        self._restarts = bool(params.get("restart_pods"))
        self._readers: list[Reader] = []

    def plan(self, plan: ImportPlan, target: Target) -> ImportPlan:
        self._readers = readers(plan, changed_settings(plan), with_owed=self._restarts)
        if not self._restarts:
            return plan.with_problems(not_restarted(self._running, check_mode=True) if plan.settings.check_mode else [])
        if self._running and plan.settings.check_mode:
            cause = f"The pods of {some(reader.key for reader in self._running)} would be restarted"
            plan = plan.with_problems([Problem("pods-restart", Effect.WARNS, cause)])
        return with_notes(plan, self._running, now().isoformat())

    def facts(self, plan: ImportPlan) -> Object:
        # Not only those that run: pods come and go between a preview and its approval.
        return {"restarts": sorted(repr(reader.key) for reader in self._readers) if self._restarts else None}

    def after_restore(self, plan: ImportPlan, run: Run) -> ImportPlan:
        return stale_pods(plan, run, self._running, self._restarts)

    def finish(self, plan: ImportPlan, tally: Tally) -> None:
        if self._restarts and plan.settings.check_mode and not plan.is_stopped:
            for reader in self._running:
                note_restart(tally, reader)

    @property
    def _running(self) -> list[Reader]:
        return [reader for reader in self._readers if has_pods(reader.found)]
