# SPDX-License-Identifier: GPL-3.0-or-later
"""Lines of progress, appended to a file that the action plugin shows as it grows."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import IO

from .errors import KnopsError
from .lists import shortened

QUIET_SECONDS = 5.0
_SHOWN = 3


class Progress:
    def __init__(self, path: str | None = None) -> None:
        self._began = time.monotonic()
        self._file: IO[str] | None = None
        self._lock = threading.Lock()
        self._ended = threading.Event()
        self._awaited: dict[str, tuple[float, str]] = {}
        self._phase: str | None = None
        self._held_back: str | None = None
        if path:
            try:
                self._file = open(path, "a", encoding="utf-8", errors="replace", buffering=1)  # noqa: SIM115
            except OSError as error:
                raise KnopsError(f"Cannot write the progress_file {path}: {error.strerror}", "Name another") from None
            threading.Thread(target=self._remind, daemon=True).start()

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._ended.set()
        with self._lock, contextlib.suppress(OSError):
            if self._file:
                self._file.close()
            self._file = None

    def seconds(self) -> float:
        """Since the task began."""
        return round(time.monotonic() - self._began, 1)

    def say(self, line: str) -> None:
        # A full disk must not stop a restore.
        with self._lock, contextlib.suppress(OSError):
            if self._file:
                self._file.write(" ".join(line.split()) + "\n")

    @contextlib.contextmanager
    def phase(self, doing: str) -> Iterator[None]:
        """Named only if it takes long."""
        self._phase = doing
        try:
            yield
        finally:
            self._phase = None

    def holds_back(self, line: str | None) -> None:
        """Why Services have yet to start; None once one has. Shown only if it lasts."""
        self._held_back = line

    def awaits(self, title: str, reason: str | None) -> None:
        """What a Service is waiting for now; None once it is done."""
        with self._lock:
            if reason:
                self._awaited[title] = (self._awaited.get(title, (time.monotonic(), ""))[0], reason)
            else:
                self._awaited.pop(title, None)

    def _remind(self) -> None:
        while not self._ended.wait(QUIET_SECONDS):
            with self._lock:
                longest = sorted(self._awaited.items(), key=lambda entry: entry[1])
            if held_back := self._held_back:
                self.say(held_back)
            if longest:
                now = time.monotonic()
                shown = [f"{title} ({now - since:.0f} s): {why[:300]}" for title, (since, why) in longest]
                self.say("waiting for " + "; ".join(shortened(shown, _SHOWN)))
            elif self._phase and not held_back:
                self.say("still " + self._phase)
