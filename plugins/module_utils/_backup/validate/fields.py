# SPDX-License-Identifier: GPL-3.0-or-later
"""What a rule finds in one field. rules.py adds the object that has the field."""

from __future__ import annotations

from ..._core.problem import Effect, Problem


def error(field: str, message: str) -> Problem:
    return Problem("invalid-field", Effect.FAILS, message, field=field)


def warning(field: str, message: str) -> Problem:
    """For a rule that differs between releases or settings of Knative: the target's dry run decides."""
    return Problem("doubtful-field", Effect.WARNS, message, field=field)
