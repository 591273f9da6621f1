# SPDX-License-Identifier: GPL-3.0-or-later
"""Run jobs side by side under a bound, the longest first, each after those that it names."""

from __future__ import annotations

import heapq
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from ..._core.errors import KnopsError
from ..._core.objects import Key

_ADMISSION_SECONDS = 0.2


class Admission:
    """Decides when a Service may start its pods. This one holds none back."""

    def queue_of(self, key: Key) -> str | None:
        """The Services of one queue are admitted in order, and hold up no other queue. None needs no admission."""
        return None

    def look(self) -> None:
        """Called before each round of the scheduler, and may take time."""

    def admits(self, key: Key) -> bool:
        """A Service that is admitted starts at once."""
        return True

    def refusal(self, key: Key) -> KnopsError | None:
        """Why an admitted Service must fail without a write."""
        return None

    def waited(self, key: Key) -> float:
        """The seconds that do not count towards the Service's wait_timeout."""
        return 0

    def leave(self, key: Key) -> None:
        """The Service has ended."""


@dataclass
class Job:
    key: Key
    # Its argument gives the job's place to another, if there is room among the waiting.
    run: Callable[[Callable[[], None]], None]
    after: list[Key] = field(default_factory=list)
    weight: float = 0
    # What Admission.queue_of says.
    queue: str | None = None


class Scheduler:
    def __init__(self, jobs: list[Job], concurrency: int, max_waiting: int, admission: Admission | None = None) -> None:
        self._concurrency, self._max_waiting, self._admission = concurrency, max_waiting, admission
        self._jobs = {job.key: job for job in jobs}
        self._blocked = {job.key: {key for key in job.after if key in self._jobs and key != job.key} for job in jobs}
        self._followers: dict[Key, list[Key]] = defaultdict(list)
        self._ready: dict[str | None, list[tuple[float, Key]]] = {}
        self._working: set[Key] = set()
        self._waiting: set[Key] = set()
        # Jobs that only wait, and for which there is no room yet.
        self._idle: dict[Key, None] = {}
        self._changed = threading.Condition()
        self._bug: BaseException | None = None
        for key, before in list(self._blocked.items()):
            for other in before:
                self._followers[other].append(key)
            if not before:
                self._unblock(key)

    def run(self) -> None:
        while True:
            if self._admission:
                self._admission.look()
            with self._changed:
                if not (self._ready or self._blocked or self._working or self._waiting):
                    break
                while self._idle and len(self._waiting) < self._max_waiting:
                    key = next(iter(self._idle))
                    del self._idle[key]
                    self._working.remove(key)
                    self._waiting.add(key)
                if not (self._ready or self._working or self._waiting):
                    self._unblock(min(self._blocked, key=lambda key: -self._jobs[key].weight))  # they name each other
                self._start_what_may()
                self._changed.wait(_ADMISSION_SECONDS if self._admission else 1)
        if self._bug:
            raise self._bug

    def _start_what_may(self) -> None:
        if len(self._working) >= self._concurrency:
            return
        heads = sorted(queue[0] for queue in self._ready.values())
        while heads and len(self._working) < self._concurrency:
            job = self._jobs[heapq.heappop(heads)[1]]
            if job.queue is not None and self._admission and not self._admission.admits(job.key):
                continue
            queue = self._ready[job.queue]
            heapq.heappop(queue)
            if queue:
                heapq.heappush(heads, queue[0])
            else:
                del self._ready[job.queue]
            self._working.add(job.key)
            threading.Thread(target=self._work, args=(job,), daemon=True).start()

    def _unblock(self, key: Key) -> None:
        del self._blocked[key]
        heapq.heappush(self._ready.setdefault(self._jobs[key].queue, []), (-self._jobs[key].weight, key))

    def _work(self, job: Job) -> None:
        def step_aside() -> None:
            if job.key not in self._idle and job.key not in self._waiting:
                with self._changed:
                    if job.key in self._working:
                        self._idle[job.key] = None
                        self._changed.notify()

        try:
            job.run(step_aside)
        except BaseException as error:  # raised once the others have ended: they may hold a Service
            self._bug = self._bug or error
        with self._changed:
            self._working.discard(job.key)
            self._waiting.discard(job.key)
            self._idle.pop(job.key, None)
            for key in self._followers[job.key]:
                if key in self._blocked:
                    self._blocked[key].discard(job.key)
                    if not self._blocked[key]:
                        self._unblock(key)
            self._changed.notify()
