# SPDX-License-Identifier: GPL-3.0-or-later
"""Collects the results of a run as they come, from any thread, and shows each in the progress."""

from __future__ import annotations

import threading
from collections.abc import Iterable

from .._model.objects import Key
from .._model.outcome import Outcome
from .._plan.results import ObjectResult, Result, ServiceResult
from .._progress import Progress


class Tally:
    def __init__(self, services: int, progress: Progress, check_mode: bool) -> None:
        self.services: dict[Key, ServiceResult] = {}
        self.objects: dict[Key, ObjectResult] = {}
        self.warnings: list[str] = []
        self.changed = False
        self.failures = 0
        self._total, self._progress, self._check_mode = services, progress, check_mode
        self._lock = threading.Lock()

    def record(self, result: Result) -> None:
        """A later result for the same key replaces the earlier one."""
        word = result.outcome.value
        if self._check_mode and result.outcome.is_write:
            word = f"would be {word}"
        with self._lock:
            self.changed |= result.outcome.is_write
            if isinstance(result, ServiceResult):
                self.services[result.key] = result
                self.failures += result.outcome is Outcome.FAILED
                self._progress.say(f"{len(self.services)}/{self._total} {result.workload.title} {word}")
                self._progress.awaits(result.workload.title, "")
            else:
                self.objects[result.key] = result

    def record_new(self, results: Iterable[Result]) -> None:
        for result in results:
            if self.outcome(result.key) is None:
                self.record(result)

    def outcome(self, key: Key) -> Outcome | None:
        result = self.services.get(key) or self.objects.get(key)
        return result.outcome if result else None
