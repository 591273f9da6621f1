# SPDX-License-Identifier: GPL-3.0-or-later
"""What became of a Service or another object. Results hold the plain value."""

from __future__ import annotations

from enum import Enum


class Outcome(Enum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    # Somebody changed it at the target, and it stays as they left it.
    KEPT = "kept"
    PRUNED = "pruned"
    SKIPPED = "skipped"
    FAILED = "failed"
    EXPORTED = "exported"
    MATCHES = "matches"
    DIFFERS = "differs"

    @property
    def is_write(self) -> bool:
        return self in (Outcome.CREATED, Outcome.UPDATED, Outcome.PRUNED)

    @property
    def is_restored(self) -> bool:
        return self in (Outcome.CREATED, Outcome.UPDATED, Outcome.UNCHANGED)
