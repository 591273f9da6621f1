# SPDX-License-Identifier: GPL-3.0-or-later
"""Collects the results of a run as they come, from any thread, and shows each in the progress."""

from __future__ import annotations

import threading
from collections.abc import Iterable

from ..._core.objects import Key
from ..._core.outcome import Outcome
from ..._core.progress import Progress
from ..plan.results import ObjectResult, Result, ServiceResult


class Tally:
    def __init__(self, services: int, progress: Progress, check_mode: bool) -> None:
        self.services: dict[Key, ServiceResult] = {}
        self.objects: dict[Key, ObjectResult] = {}
        # For each Service that was written, how far into the run it was done.
        self.seconds: dict[Key, float] = {}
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
                if result.outcome.is_write and not self._check_mode:
                    self.seconds[result.key] = self._progress.seconds()
                self.failures += result.outcome is Outcome.FAILED
                self._progress.say(f"{len(self.services)}/{self._total} {result.workload.title} {word}")
                self._progress.awaits(result.workload.title, None)
            else:
                self.objects[result.key] = result
                if result.outcome not in (Outcome.UNCHANGED, Outcome.SKIPPED):
                    self._progress.say(f"{result.key} {word}")

    def record_new(self, results: Iterable[Result]) -> None:
        for result in results:
            if self.outcome(result.key) is None:
                self.record(result)

    @property
    def has_failures(self) -> bool:
        """Of a Service or of another object. failures counts only the Services."""
        return bool(self.failures) or any(result.outcome is Outcome.FAILED for result in self.objects.values())

    def outcome(self, key: Key) -> Outcome | None:
        result = self.services.get(key) or self.objects.get(key)
        return result.outcome if result else None

    def is_restored(self, key: Key) -> bool:
        outcome = self.outcome(key)
        return outcome is not None and outcome.is_restored
