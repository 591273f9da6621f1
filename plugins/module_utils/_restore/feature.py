# SPDX-License-Identifier: GPL-3.0-or-later
"""What an import does besides restoring Services and objects. Each feature has a folder, and a class of this kind."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from .._backup.wanted import Wanted
from .._core.objects import Key, Object
from .._core.problem import Problem
from .._core.progress import Progress
from .plan.import_plan import ImportPlan
from .plan.results import Result
from .run.context import Run
from .run.scheduler import Admission
from .run.tally import Tally
from .services.apply.writer import Gate
from .services.plan.compare import Defaults
from .services.plan.starts import Starts
from .settings import Settings
from .target.rights import Right
from .target.state import TargetState
from .target.target import Target
from .verify import Comparison, Verification


class Feature:
    """One instance serves one run. The methods stand in the order in which they are called, and do nothing here."""

    # Whether it has a part in a run with "state: absent".
    runs_when_absent = False
    # Whether gates() will return any, which the planner must know before there is a plan.
    has_gates = False

    def __init__(self, params: Object) -> None:
        """Read the feature's own options, and refuse bad ones."""

    # Before the first write.

    def clear_way(
        self, wanted: Wanted, state: TargetState, target: Target, settings: Settings, defaults: Mapping[Key, Defaults]
    ) -> tuple[TargetState, list[Problem]]:
        """The target as the planner is to see it: without what before_service() will delete."""
        return state, []

    def plan(self, plan: ImportPlan, target: Target) -> ImportPlan:
        """Decide the feature's part, now that Services and objects are planned. Returns the plan with its problems."""
        return plan

    def rights(self, plan: ImportPlan) -> set[Right]:
        return set()

    def facts(self, plan: ImportPlan) -> Object:
        """Its part of the plan's ID."""
        return {}

    def left_out(self, plan: ImportPlan) -> Iterable[Result]:
        """The results of what it has decided not to touch."""
        return []

    def preview(self, plan: ImportPlan) -> Iterable[Result]:
        """The results of its writes, if all goes as planned."""
        return []

    # The writes.

    def before_restore(self, plan: ImportPlan, run: Run) -> ImportPlan:
        return plan

    def gates(self, plan: ImportPlan, run: Run) -> Mapping[Key, Gate]:
        """By workload, what its Revisions must pass before traffic moves to them."""
        return {}

    def admission(
        self, target: Target, progress: Progress, settings: Settings, starts: Starts, is_ending: Callable[[], bool]
    ) -> Admission | None:
        """What decides when each workload may start these pods."""
        return None

    def before_service(self, plan: ImportPlan, run: Run, key: Key) -> None:
        """Just before the first write to this workload. An error fails it."""

    def after_restore(self, plan: ImportPlan, run: Run) -> ImportPlan:
        return plan

    def finish(self, plan: ImportPlan, tally: Tally) -> None:
        """Complete the results. It is also called in check mode, and after a run that was stopped."""

    # Its part in the modules that write nothing.

    def verify(self, verification: Verification, admit: Callable[[Starts], Admission]) -> Comparison:
        """For kn_verify."""
        return Comparison()

    def assess(self, wanted: Wanted) -> Iterable[Problem]:
        """For kn_info, where it has no target to plan for."""
        return []


def admission_of(
    features: Iterable[Feature],
    target: Target,
    progress: Progress,
    settings: Settings,
    starts: Starts,
    is_ending: Callable[[], bool] = lambda: False,
) -> Admission:
    offered = (feature.admission(target, progress, settings, starts, is_ending) for feature in features)
    return next(filter(None, offered), Admission())
