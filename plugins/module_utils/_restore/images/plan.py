# SPDX-License-Identifier: GPL-3.0-or-later
"""The copies of images that a run plans, their results, and whom the trouble with an image fails."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..._core.errors import KnopsError
from ..._core.lists import some
from ..._core.objects import SERVING_GROUP, Key
from ..._core.outcome import Outcome
from ..._core.problem import Effect, Problem
from ..plan.results import ObjectResult
from .logins import Login


@dataclass(frozen=True)
class Copy:
    # Always by digest, so that what is copied is what was planned.
    source: str
    # By tag or by digest.
    target: str
    digest: str
    vital_to: frozenset[Key]
    needed_by: frozenset[Key]
    source_login: Login | None
    target_logins: tuple[Login, ...]
    # The digest that the target's tag has now, where overwrite_tags lets us move it.
    replaces: str | None = None


def result_of(copy: Copy, failure: KnopsError | None = None) -> ObjectResult:
    key = Key("", "ContainerImage", "", copy.target)
    if failure:
        return ObjectResult(key, Outcome.FAILED, str(failure))
    if copy.replaces:
        return ObjectResult(key, Outcome.UPDATED, changes=[f"copy {copy.source} in place of {copy.replaces}"])
    return ObjectResult(key, Outcome.CREATED, changes=[f"copy {copy.source}"])


def problems_of(error: KnopsError, vital_to: Iterable[Key], needed_by: Iterable[Key]) -> list[Problem]:
    vital = sorted(set(vital_to))
    problems = [Problem.of("image-unavailable", error.about(_title(key)), Effect.FAILS, key) for key in vital]
    if others := set(needed_by).difference(vital):
        cause = f"{error.cause}. That matters at a later deploy or rollback of {some(others)}"
        problems.append(Problem("image-unavailable", Effect.WARNS, cause, error.way_out))
    return problems


def _title(key: Key) -> str:
    return key.title if key.group == SERVING_GROUP else str(key)
