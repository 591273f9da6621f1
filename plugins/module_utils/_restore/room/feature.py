# SPDX-License-Identifier: GPL-3.0-or-later
"""Start no more pods at once than the target has room for, and make no more objects than it allows."""

from __future__ import annotations

from collections.abc import Callable

from ..._core.parallel import each
from ..._core.progress import Progress
from ..feature import Feature
from ..plan.import_plan import ImportPlan
from ..run.scheduler import Admission
from ..services.plan.starts import Starts
from ..settings import Settings
from ..target.target import Target
from . import counts
from .admission import Room, read_limits


class RoomForPods(Feature):
    def plan(self, plan: ImportPlan, target: Target) -> ImportPlan:
        added = {one.source.key: counts.added(one, target.parts(one.source.key)) for one in plan.changing}
        wanted = {key: more for key, more in added.items() if more}
        names = sorted({key.namespace for key in wanted})
        limits = each(
            lambda name: [] if name in plan.target.absent_namespaces else read_limits(target, name) or [], names
        )
        return plan.with_problems(counts.problems(wanted, dict(zip(names, limits, strict=True))))

    def admission(
        self, target: Target, progress: Progress, settings: Settings, starts: Starts, is_ending: Callable[[], bool]
    ) -> Admission:
        return Room(target, progress, settings, starts, is_ending)
