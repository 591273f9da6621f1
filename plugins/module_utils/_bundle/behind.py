# SPDX-License-Identifier: GPL-3.0-or-later
"""How to say what stays behind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from .._kinds import handler_of
from .._model.objects import Key
from .._model.problem import Effect, Problem
from . import uses

_NAMED = 8


@dataclass(frozen=True, kw_only=True)
class StaysBehind(Problem):
    """Something that the application relies on and that is not copied. It is no problem where the target has it."""

    # Under the name that it would have at the target.
    missing: Key


def in_one(problems: Iterable[Problem]) -> list[Problem]:
    """The same problems, with all that stays behind as one."""
    listed = list(problems)
    staying = [problem for problem in listed if isinstance(problem, StaysBehind)]
    if len(staying) < 2:
        return listed
    cause = "This stays behind and matters: " + "; ".join(problem.cause for problem in staying)
    way_out = ". ".join(dict.fromkeys(problem.way_out for problem in staying))
    return [*(p for p in listed if not isinstance(p, StaysBehind)), Problem(Effect.BY_HAND, cause, way_out)]


def some(keys: Iterable[object]) -> str:
    listed = sorted(map(str, keys))
    more = f" and {len(listed) - _NAMED} more" if len(listed) > _NAMED else ""
    return ", ".join(listed[:_NAMED]) + more


def not_included(keys: Iterable[Key], words: Collection[str]) -> list[Key]:
    """Those that only a further word in include would take. Every cluster has a default ServiceAccount."""
    return [
        key
        for key in keys
        if uses.category(key) not in words
        and (handler_of(key).include or _may_be_a_source(key))
        and handler_of(key).namespaced
        and (key.kind, key.name) != ("ServiceAccount", "default")
    ]


def _may_be_a_source(key: Key) -> bool:
    """Anybody may define a kind of event source, but not in one of Kubernetes' own groups."""
    return "." in key.group and not key.group.endswith(".k8s.io")


def warnings_of(left: Iterable[Key]) -> list[str]:
    by_word: dict[str, list[Key]] = defaultdict(list)
    for key in left:
        by_word[uses.category(key)].append(key)
    return [
        f"Left behind: {some(keys)}. Add {word} to include to take them along."
        for word, keys in sorted(by_word.items())
    ]
