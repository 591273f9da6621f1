# SPDX-License-Identifier: GPL-3.0-or-later
"""What a connection has to tell the user, whichever module made it and however the task ends."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from .._core.progress import Progress


@dataclass
class Notices:
    progress_file: str | None = None
    # Each once, in order.
    warnings: dict[str, None] = field(default_factory=dict)

    def warn(self, text: str) -> None:
        self.warnings[text] = None

    def say(self, line: str) -> None:
        """For what cannot wait until the task ends, such as a login prompt."""
        with Progress(self.progress_file) as progress:
            progress.say(line)


_CURRENT: ContextVar[Notices | None] = ContextVar("notices", default=None)


@contextmanager
def collecting(progress_file: str | None) -> Iterator[Notices]:
    """The notices of every connection that this thread makes meanwhile."""
    notices = Notices(progress_file)
    earlier = _CURRENT.set(notices)
    try:
        yield notices
    finally:
        _CURRENT.reset(earlier)


def current() -> Notices | None:
    return _CURRENT.get()
