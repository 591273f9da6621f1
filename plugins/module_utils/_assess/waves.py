# SPDX-License-Identifier: GPL-3.0-or-later
"""The order in which Services can move, so that each finds those that it calls already there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

Calls = dict[str, list[str]]


def waves(calls: Calls) -> list[list[str]]:
    """Each caller is one wave after its last callee. Services that call each other in a circle share a wave.

    Only the keys are placed: a callee that is no key does not move, so nothing waits for it.
    """
    inside = {caller: [callee for callee in callees if callee in calls] for caller, callees in calls.items()}
    wave_of: dict[str, int] = {}
    for circle in _circles(inside):
        earlier = [wave_of[callee] for member in circle for callee in inside[member] if callee in wave_of]
        wave_of |= dict.fromkeys(circle, max(earlier, default=-1) + 1)
    members: dict[int, list[str]] = defaultdict(list)
    for name in sorted(wave_of):
        members[wave_of[name]].append(name)
    return [members[number] for number in sorted(members)]


def _circles(calls: Calls) -> Iterator[list[str]]:
    """The strongly connected components, callees first, by Kosaraju's two walks."""
    callers: Calls = {name: [] for name in calls}
    for caller, callees in calls.items():
        for callee in callees:
            callers[callee].append(caller)
    seen: set[str] = set()
    finished = [name for start in calls for name in _walk(start, callers, seen)]
    placed: set[str] = set()
    for start in reversed(finished):
        if circle := list(_walk(start, calls, placed)):
            yield circle


def _walk(start: str, edges: Calls, seen: set[str]) -> Iterator[str]:
    """Depth first, each name after those below it. A chain of calls can be longer than Python's stack."""
    if start in seen:
        return
    seen.add(start)
    path = [(start, iter(edges[start]))]
    while path:
        name, others = path[-1]
        following = next((other for other in others if other not in seen), None)
        if following is None:
            path.pop()
            yield name
        else:
            seen.add(following)
            path.append((following, iter(edges[following])))
