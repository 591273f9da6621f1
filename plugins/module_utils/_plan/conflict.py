# SPDX-License-Identifier: GPL-3.0-or-later
"""The target has something else under a name that we need. The option on_conflict decides what follows."""

from __future__ import annotations

from .._errors import KnopsError
from .._model.objects import Key
from .._model.problem import Effect, Problem
from .settings import OnConflict


class Conflict(KnopsError):
    pass


def problem_of(error: KnopsError, key: Key, on_conflict: OnConflict, subject: str | None = None) -> Problem:
    """subject is put in front, where the error does not name its object."""
    named = error.about(subject) if subject else error
    if isinstance(error, Conflict) and on_conflict is OnConflict.SKIP:
        return Problem(Effect.SKIPS, named.cause, key=key)
    if isinstance(error, Conflict) and on_conflict is not OnConflict.RENAME:
        return Problem.of(named, Effect.STOPS_RUN, key)
    return Problem.of(named, Effect.FAILS, key)
