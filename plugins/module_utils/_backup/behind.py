# SPDX-License-Identifier: GPL-3.0-or-later
"""The warnings about objects that are not copied."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from .._core.lists import shortened, some
from .._core.objects import SERVING_GROUP, Key
from .._core.problem import Effect, Problem
from .._kinds import api, category, handler_of
from .._kinds.service_account import is_default_account

_NAMED = 8


def summed_up(problems: Iterable[Problem]) -> list[Problem]:
    """The same problems, with one for all that the application relies on and lacks, and one for each further kind."""
    listed = by_kind(problems)
    staying = [problem for problem in listed if problem.missing]
    if len(staying) < 2:
        return listed
    cause = "This stays behind and matters: " + "; ".join(problem.cause for problem in staying)
    way_out = ". ".join(dict.fromkeys(problem.way_out for problem in staying))
    return [*(p for p in listed if not p.missing), Problem("left-behind", Effect.BY_HAND, cause, way_out)]


def by_kind(problems: Iterable[Problem]) -> list[Problem]:
    """One line for the objects of each kind that are not copied. What concerns a copied Service comes first."""
    others, kinds, not_included = [], defaultdict(list), []
    for problem in problems:
        if problem.code == "not-copied" and problem.missing:
            kinds[problem.missing[:2], problem.way_out].append(problem)
        elif problem.code == "left-behind" and problem.missing and problem.key:
            not_included.append(problem.key)
        else:
            others.append(problem)
    lines = []
    for group in kinds.values():
        group.sort(key=lambda problem: problem.effect is not Effect.BY_HAND)
        cause = "Not copied: " + ", ".join(shortened([problem.cause for problem in group], _NAMED))
        lines.append(Problem("not-copied", group[0].effect, cause, group[0].way_out))
    return [*not_in_include(not_included), *others, *sorted(lines, key=lambda line: line.effect is not Effect.BY_HAND)]


def way_to_copy(key: Key, selected_namespaces: Collection[str]) -> str:
    if not key.namespace:
        return "Create that at the target"
    if key.group == SERVING_GROUP:
        return "Select its Service to take it along"
    if key.namespace not in selected_namespaces:
        return f"Create that at the target, or select its namespace too and have {key.kind} in include_kinds"
    return f"To take that along, add {key.kind} to include_kinds"


def not_included(keys: Iterable[Key], words: Collection[str]) -> list[Key]:
    """Those that only a further word in include would take. Every cluster has a default ServiceAccount."""
    return [
        key
        for key in keys
        if category(key) not in words
        and (handler_of(key).include or api.is_foreign(key.group))
        and handler_of(key).namespaced
        and not is_default_account(key)
    ]


def left_behind(keys: Iterable[Key], way_out: str) -> Problem:
    return Problem("left-behind", Effect.BY_HAND, f"Left behind: {some(keys)}", way_out)


def one_not_included(key: Key, at_target: Key) -> Problem:
    """by_kind() joins these."""
    return replace(not_in_include([key])[0], key=key, missing=at_target)


def not_in_include(left: Iterable[Key]) -> list[Problem]:
    by_word: dict[str, list[Key]] = defaultdict(list)
    for key in left:
        by_word[category(key)].append(key)
    return [left_behind(keys, f"Add {word} to include to take them along") for word, keys in sorted(by_word.items())]
