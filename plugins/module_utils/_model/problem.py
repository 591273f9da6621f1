# SPDX-License-Identifier: GPL-3.0-or-later
"""What a check finds, and what that does to the run."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from .._errors import KnopsError
from .objects import Key


class Effect(Enum):
    STOPS_RUN = "nothing is written"
    FAILS = "its object fails, and what needs that"
    SKIPS = "its object is left out, with a warning"
    KEEPS = "its object stays as somebody changed it at the target, with a warning"
    BY_HAND = "a warning about something that a person must do"
    WARNS = "a warning"
    UNCHECKED = "it could not be checked"

    @property
    def removes_object(self) -> bool:
        return self in (Effect.STOPS_RUN, Effect.FAILS, Effect.SKIPS, Effect.KEEPS)


@dataclass(frozen=True)
class Problem:
    effect: Effect
    # Whole in itself: it names its object. Both texts are as in KnopsError.
    cause: str
    way_out: str = ""
    # The workload or object, under its name at the target. None where it concerns the run.
    key: Key | None = None

    @classmethod
    def of(cls, error: KnopsError, effect: Effect, key: Key | None = None) -> Problem:
        return cls(effect, error.cause, error.way_out, key)

    def __str__(self) -> str:
        return str(KnopsError(self.cause, self.way_out))
