# SPDX-License-Identifier: GPL-3.0-or-later
"""A wait for something that no watch follows."""

from __future__ import annotations

import time
from collections.abc import Callable

from .context import Run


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
