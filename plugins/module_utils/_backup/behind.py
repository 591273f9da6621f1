# SPDX-License-Identifier: GPL-3.0-or-later
"""The warnings about objects that are not copied."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from .._core.lists import some
from .._core.objects import Key
from .._core.problem import Effect, Problem
from .._kinds import category, handler_of
from .._kinds.service_account import is_default_account


def in_one(problems: Iterable[Problem]) -> list[Problem]:
    """The same problems, with all that stays behind as one."""
    listed = list(problems)
    staying = [problem for problem in listed if problem.missing]
    if len(staying) < 2:
        return listed
    cause = "This stays behind and matters: " + "; ".join(problem.cause for problem in staying)
    way_out = ". ".join(dict.fromkeys(problem.way_out for problem in staying))
    return [*(p for p in listed if not p.missing), Problem("left-behind", Effect.BY_HAND, cause, way_out)]


def not_included(keys: Iterable[Key], words: Collection[str]) -> list[Key]:
    """Those that only a further word in include would take. Every cluster has a default ServiceAccount."""
    return [
        key
        for key in keys
        if category(key) not in words
        and (handler_of(key).include or _may_be_a_source(key))
        and handler_of(key).namespaced
        and not is_default_account(key)
    ]


def _may_be_a_source(key: Key) -> bool:
    """Anybody may define a kind of event source, but not in one of Kubernetes' own groups."""
    return "." in key.group and not key.group.endswith(".k8s.io")


def left_behind(keys: Iterable[Key], way_out: str) -> Problem:
    return Problem("left-behind", Effect.BY_HAND, f"Left behind: {some(keys)}", way_out)


def not_in_include(left: Iterable[Key]) -> list[Problem]:
    by_word: dict[str, list[Key]] = defaultdict(list)
    for key in left:
        by_word[category(key)].append(key)
    return [left_behind(keys, f"Add {word} to include to take them along") for word, keys in sorted(by_word.items())]
