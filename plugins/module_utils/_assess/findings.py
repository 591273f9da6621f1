# SPDX-License-Identifier: GPL-3.0-or-later
"""The problems that kn_info returns: what blocks, what is to do by hand, and what could not be checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from .._backup import behind
from .._backup.validate import rules
from .._backup.wanted import Wanted
from .._core.bundle import Workload
from .._core.problem import Effect, Problem

BLOCKS, BY_HAND, WARNS, UNCHECKED = EFFECTS = ("blocks", "by_hand", "warns", "unchecked")
_EFFECT_OF = {
    Effect.STOPS_RUN: BLOCKS,
    Effect.FAILS: BLOCKS,
    Effect.SKIPS: BY_HAND,
    Effect.BY_HAND: BY_HAND,
    Effect.UNCHECKED: UNCHECKED,
}


def effect_of(problem: Problem) -> str:
    """In kn_info's words."""
    return _EFFECT_OF.get(problem.effect, WARNS)


def findings(wanted: Wanted, problems: Iterable[Problem], has_target: bool) -> list[Problem]:
    """Worst first. With a target, problems are those of the import's plan."""
    found = [*rules.findings(wanted.bundle, revisions_may_exist_at_target=has_target), *behind.by_kind(problems)]
    found = [*_with_dead_services(found, wanted), *_of_reading(wanted)]
    return sorted(dict.fromkeys(found), key=lambda problem: EFFECTS.index(effect_of(problem)))


def _with_dead_services(found: list[Problem], wanted: Wanted) -> Iterator[Problem]:
    """The import only warns of these, and tries. But code that does not start at the source will fail it."""
    dead = {w.key for w in wanted.bundle.workloads if w.key in wanted.not_ready and not _can_serve(w)}
    for problem in found:
        if problem.key in dead and problem.code == "not-ready-at-source":
            yield replace(problem, effect=Effect.FAILS, way_out="Mend it there, or add it to exclude")
        else:
            yield problem


def _of_reading(wanted: Wanted) -> Iterator[Problem]:
    for workload, why in wanted.skipped:
        yield Problem("service-skipped", Effect.BY_HAND, f"{workload.title}: {why}", key=workload.key)
    yield from wanted.bundle.left_behind
    for warning in (*wanted.bundle.warnings, *wanted.bundle.about_shifts):
        yield Problem("reading-source", Effect.WARNS, warning)


def _can_serve(workload: Workload) -> bool:
    routed = {target["revision"] for target in workload.traffic}
    return workload.latest_ready is not None and all(
        r.ready is not False for r in workload.revisions if r.name in routed
    )
