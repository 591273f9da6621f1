# SPDX-License-Identifier: GPL-3.0-or-later
"""Whom the trouble with an image fails, and who is only warned."""

from __future__ import annotations

from collections.abc import Iterable

from .._errors import KnopsError
from .._model.objects import SERVING_GROUP, Key
from .._model.problem import Effect, Problem
from .warnings import some


def blame(error: KnopsError, vital_to: Iterable[Key], needed_by: Iterable[Key]) -> list[Problem]:
    vital = sorted(set(vital_to))
    problems = [Problem.of(error.about(_title(key)), Effect.FAILS, key) for key in vital]
    if others := set(needed_by).difference(vital):
        cause = f"{error.cause}. That matters at a later deploy or rollback of {some(others)}"
        problems.append(Problem(Effect.WARNS, cause, error.way_out))
    return problems


def _title(key: Key) -> str:
    return f"{key.namespace}/{key.name}" if key.group == SERVING_GROUP else str(key)
