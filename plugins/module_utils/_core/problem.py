# SPDX-License-Identifier: GPL-3.0-or-later
"""What is wrong, and what that does to the run."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from .errors import KnopsError
from .objects import Key, Object, identity


class Effect(Enum):
    STOPS_RUN = "nothing is written"
    FAILS = "its object fails, and what needs that"
    SKIPS = "its object is left out, with a warning"
    KEEPS = "its object stays as somebody changed it at the target, with a warning"
    BY_HAND = "a warning about something that a person must do"
    WARNS = "a warning"
    UNCHECKED = "it could not be checked"

    @property
    def blocks(self) -> bool:
        return self in (Effect.STOPS_RUN, Effect.FAILS)

    @property
    def removes_object(self) -> bool:
        return self in (Effect.STOPS_RUN, Effect.FAILS, Effect.SKIPS, Effect.KEEPS)


@dataclass(frozen=True)
class Problem:
    # Code tells problems apart by this, never by their wording. It does not change between releases.
    code: str
    effect: Effect
    # Both texts are as in KnopsError. The cause names its object, unless there is a place.
    cause: str
    way_out: str = ""
    # The workload or object that it affects, under its name at the target. None where it concerns the run.
    key: Key | None = None
    # Where one field is at fault: that field, and the object that has it, which may be a Revision of the workload.
    field: str | None = None
    place: Key | None = None
    # An object that is not copied, under its name at the target. Where the target has it, there is no problem.
    missing: Key | None = None

    @classmethod
    def of(cls, code: str, error: KnopsError, effect: Effect, key: Key | None = None) -> Problem:
        return cls(code, effect, error.cause, error.way_out, key)

    @property
    def message(self) -> str:
        return str(KnopsError(self.cause, self.way_out))

    def __str__(self) -> str:
        """An error ends in its code, by which docs/errors.md has it."""
        text = f"{self.place}: {self.field}: {self.message}" if self.place else self.message
        return f"{text} [{self.code}]" if self.effect.blocks else text

    def as_finding(self) -> Object:
        """As kn_validate and kn_info return it."""
        severity = "error" if self.effect.blocks else "warning"
        about = identity(self.place or self.key)
        return {"code": self.code, "severity": severity, **about, "field": self.field, "message": self.message}
