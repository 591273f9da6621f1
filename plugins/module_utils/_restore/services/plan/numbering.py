# SPDX-License-Identifier: GPL-3.0-or-later
"""Choose the generation labels, and the generation at which the Configuration ends.

The candidates for "latest" are the latest ready Revision, those after it that were not Ready, and the template's.
Knative takes the Ready Revision with the highest label for the latest, so they get the highest labels, in that order.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from ...._core.bundle import Workload

# How far the generation is raised past Revisions whose names a later deploy would want.
_LOOKAHEAD = 100


@dataclass(frozen=True)
class Numbering:
    labels: dict[str, int]
    generation: int
    # The Configuration gets a template from which no Revision can be made, while it counts up.
    parks: bool = False
    # The Route keeps following the latest Revision, so that Knative's gradual rollout moves the traffic.
    gradual: bool = False
    # The new Revisions prove themselves before the counter moves. An undo then need not relabel the one that serves.
    revisions_first: bool = False


def latest_candidates(workload: Workload) -> list[str]:
    if workload.latest_ready in (None, workload.latest_created):
        return [workload.latest_created]
    start = workload.revision(str(workload.latest_ready))
    between = [r.name for r in workload.revisions if r.generation > start.generation and not r.ready]
    return [start.name, *(name for name in between if name != workload.latest_created), workload.latest_created]


def number(
    wanted: dict[str, int],
    candidates: list[str],
    present: dict[str, int | None],
    least: int,
    named: Callable[[int], bool],
) -> Numbering:
    """wanted has the source's labels and present the target's. named(n) says whether n's generated name is taken."""
    labels: dict[str, int] = {}
    used: set[int] = set()
    # Those that are there choose first: changing a label restarts the Revision's pods.
    older = sorted(
        (name for name in {*present, *wanted} if name not in candidates), key=lambda n: (not present.get(n), n)
    )
    for name in older:
        label = present.get(name) or wanted.get(name) or 1
        while label in used:
            label += 1
        labels[name] = label
        used.add(label)
    last = max(used, default=0)
    for name in candidates:
        labels[name] = last = max(last + 1, present.get(name) or wanted.get(name, 0))
    generation = max(last, least)
    while taken := [n for n in range(generation + 1, generation + _LOOKAHEAD) if named(n)]:
        generation = taken[-1]
    labels[candidates[-1]] = generation
    return Numbering(labels, generation)


def fit_below(missing: dict[str, int], present: dict[str, int], ceiling: int) -> dict[str, int] | None:
    """Free labels under the ceiling for older Revisions, each near its own. None where there is no room."""
    used, labels = set(present.values()), {}
    for name, wish in sorted(missing.items(), key=lambda entry: entry[1] in used or entry[1] >= ceiling):
        start = min(wish, ceiling - 1)
        free = next((n for way in (range(start, 0, -1), range(start + 1, ceiling)) for n in way if n not in used), None)
        if free is None:
            return None
        labels[name] = free
        used.add(free)
    return labels
