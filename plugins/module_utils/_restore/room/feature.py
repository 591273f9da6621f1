# SPDX-License-Identifier: GPL-3.0-or-later
"""Start no more pods at once than the target has room for."""

from __future__ import annotations

from collections.abc import Callable

from ..._core.progress import Progress
from ..feature import Feature
from ..run.scheduler import Admission
from ..services.plan.starts import Starts
from ..settings import Settings
from ..target.target import Target
from .admission import Room


class RoomForPods(Feature):
    def admission(
        self, target: Target, progress: Progress, settings: Settings, starts: Starts, is_ending: Callable[[], bool]
    ) -> Admission:
        return Room(target, progress, settings, starts, is_ending)
