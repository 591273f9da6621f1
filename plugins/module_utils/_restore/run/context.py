# SPDX-License-Identifier: GPL-3.0-or-later
"""Run: the target, the results and the clock that the stages of one import share."""

from __future__ import annotations

import re
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from ..._core.clock import now
from ..._core.objects import Key
from ..._core.progress import Progress
from ..drift.field_managers import time_in
from ..target.target import Target
from .tally import Tally

NEWER_IMPORT = "another import, which read its source after this one did, has restored it, and that state stays"


@dataclass(frozen=True)
class Run:
    target: Target
    progress: Progress
    tally: Tally
    # Set once the user has asked the run to end.
    stop: threading.Event
    # When it began to read its source. Of two imports at once, the one that read later wins.
    read_at: datetime = field(default_factory=now)
    # The workloads that failed after their new state had begun to serve, so that nothing of theirs was undone.
    not_undone: set[Key] = field(default_factory=set)
    name: str = field(default_factory=lambda: secrets.token_hex(4))

    @cached_property
    def mark(self) -> str:
        """The value of the hold annotation, which "kubectl describe" shows."""
        return (
            f"Held by knops.knative.kn_import since {self.read_at:%Y-%m-%d %H:%M} UTC, so deploys have no effect. "
            "If no import is running, run restore.yml or migrate.yml again, which finishes it, or end it with "
            f"release_holds. (run {self.name} of {self.read_at.isoformat(timespec='milliseconds')})"
        )

    def is_older_than(self, other: datetime | None) -> bool:
        """A time that is yet to come is that of a wrong clock."""
        return other is not None and self.read_at < other <= now()

    def gives_way_to(self, hold: str | None, *, is_running: bool) -> bool:
        """Exactly one of two running imports does, or each would keep taking the hold from the other."""
        ours, theirs = _rank(self.mark), _rank(hold or "")
        if ours is None or theirs is None:
            return False
        # A killed import whose clock ran ahead must not keep all later ones waiting.
        return ours < theirs and (is_running or theirs.read_at <= now())


class _Rank(NamedTuple):
    read_at: datetime
    # Decides between two that read in the same millisecond.
    name: str


def _rank(mark: str) -> _Rank | None:
    found = re.search(r"\(run (\S+) of (\S+)\)$", mark)
    return _Rank(read_at, found[1]) if found and (read_at := time_in(found[2])) else None


def poll(run: Run, title: str, awaited: Callable[[float], str | None]) -> None:
    """awaited gets the seconds that have passed, and says what is still worth waiting for."""
    started, pause = time.monotonic(), 0.1
    try:
        while (reason := awaited(time.monotonic() - started)) and not run.stop.is_set():
            run.progress.awaits(title, reason)
            run.stop.wait(pause)
            pause = min(2 * pause, 1.0)
    finally:
        run.progress.awaits(title, "")
