# SPDX-License-Identifier: GPL-3.0-or-later
"""The import's problems as findings: what blocks, what is to do by hand, and what could not be checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from .._bundle import behind
from .._images import warnings
from .._images.inventory import Image
from .._model.bundle import Workload
from .._model.objects import Key, Object
from .._model.problem import Effect, Problem
from .._transform.wanted import Wanted
from .._validate import rules
from .._validate.finding import ERROR, WARNING
from .names import identity

BLOCKS, BY_HAND, WARNS, UNCHECKED = EFFECTS = ("blocks", "by_hand", "warns", "unchecked")
_EFFECT_OF = {
    Effect.STOPS_RUN: BLOCKS,
    Effect.FAILS: BLOCKS,
    Effect.SKIPS: BY_HAND,
    Effect.BY_HAND: BY_HAND,
    Effect.UNCHECKED: UNCHECKED,
}


@dataclass(frozen=True)
class Finding:
    effect: str
    message: str
    # The workload or object that it affects, under its name at the target.
    key: Key | None = None
    # For a fault in one field: the object that has the field, which may be a Revision of the workload.
    place: Key | None = None
    field: str | None = None

    def as_dict(self) -> Object:
        severity = ERROR if self.effect == BLOCKS else WARNING
        what = {"field": self.field, "message": self.message}
        return {"severity": severity, "effect": self.effect, **identity(self.place or self.key), **what}


def findings(wanted: Wanted, pulled: list[Image], at_target: Iterable[Problem] | None) -> list[Finding]:
    """Worst first. at_target has the problems of the import's plan, or is None where no target was asked."""
    found = []
    said = set()
    for fault in rules.findings(wanted.bundle, revisions_may_exist_at_target=at_target is not None):
        place = Key("", fault.kind, fault.namespace, fault.name)
        effect = BLOCKS if fault.severity == ERROR else WARNS
        found.append(Finding(effect, fault.message, fault.workload, place, fault.field))
        said.add(str(fault))
    problems = _without_target(wanted, pulled) if at_target is None else at_target
    found += [_of_problem(problem) for problem in problems if problem.cause not in said]
    found = [*_with_dead_services(found, wanted), *_of_reading(wanted)]
    return sorted(dict.fromkeys(found), key=lambda finding: EFFECTS.index(finding.effect))


def _without_target(wanted: Wanted, pulled: list[Image]) -> list[Problem]:
    texts = [*warnings.unmoved(pulled), *warnings.pull_secrets(pulled, wanted.bundle)]
    return [*wanted.problems, *(Problem(Effect.WARNS, text) for text in texts)]


def _of_problem(problem: Problem) -> Finding:
    return Finding(_EFFECT_OF.get(problem.effect, WARNS), str(problem), problem.key)


def _with_dead_services(found: list[Finding], wanted: Wanted) -> Iterator[Finding]:
    """The import only warns of these, and tries. But code that does not start at the source will fail it."""
    dead = {w.key for w in wanted.bundle.workloads if w.key in wanted.not_ready and not _can_serve(w)}
    for finding in found:
        is_dead = finding.key in dead and "is not Ready at the source" in finding.message
        advice = "Mend it there, or add it to exclude."
        yield replace(finding, effect=BLOCKS, message=f"{finding.message} {advice}") if is_dead else finding


def _can_serve(workload: Workload) -> bool:
    routed = {target["revision"] for target in workload.traffic}
    return workload.latest_ready is not None and all(
        r.ready is not False for r in workload.revisions if r.name in routed
    )


def _of_reading(wanted: Wanted) -> Iterator[Finding]:
    for workload, why in wanted.skipped:
        yield Finding(BY_HAND, f"{workload.title}: {why}", workload.key)
    for warning in (*behind.warnings_of(wanted.left_behind), *wanted.bundle.warnings):
        yield Finding(BY_HAND if warning.startswith("Left behind") else WARNS, warning)
