# SPDX-License-Identifier: GPL-3.0-or-later
"""kn_verify's part of the option "checks": ask what serves now."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from .._apply.room import Room
from .._apply.scheduler import Job, Scheduler
from .._model.objects import Key
from .._plan import request_checks
from .._plan.invariant import Fault
from .._plan.settings import Settings
from .._plan.target_state import TargetState
from .._progress import Progress
from .._target import requests
from .._target.checker import Checker, serving
from .._target.requests import Miss, Requests
from .._target.rights import lacking, refusal
from .._target.target import Target
from .._transform.wanted import Wanted
from .._verify.comparison import Comparison


def add_answers(
    comparison: Comparison, wanted: Wanted, state: TargetState, target: Target, settings: Settings, progress: Progress
) -> tuple[Comparison, list[str]]:
    """The comparison with each failed check as a difference, and the warnings."""
    warnings = request_checks.unused(settings.checks, settings.ingress, wanted)
    chosen = request_checks.by_workload(settings.checks, wanted)
    needed = {right for key, checks in chosen.items() for right in requests.rights(key.namespace, checks)}
    if missing := lacking(target.cluster, needed):
        raise refusal(target.cluster, missing)
    faults: dict[Key, list[Fault]] = {}
    if settings.check_mode and chosen:
        unchecked = ["whether the Services pass the checks, since check mode sends no request"]
    else:
        sender = Requests(target, wakes=True)
        checkers = {key: Checker(sender, key.namespace, checks, settings.ingress) for key, checks in chosen.items()}
        faults = _ask_all(checkers, state, target, settings, progress)
        unchecked = [text for key, checker in checkers.items() for text in checker.unchecked(_title(key))]
    all_faults = {key: [*found, *faults.get(key, [])] for key, found in comparison.faults.items()}
    answered = replace(comparison, faults=all_faults, unchecked=[*comparison.unchecked, *unchecked])
    return answered, [*warnings, *(f"Not checked: {text}." for text in unchecked)]


def _ask_all(
    checkers: dict[Key, Checker], state: TargetState, target: Target, settings: Settings, progress: Progress
) -> dict[Key, list[Fault]]:
    faults: dict[Key, list[Fault]] = {key: [] for key in checkers}
    revisions = {key: serving(key.kind, state.parts(key)) for key in checkers}
    waking = {key: checker.waking(revisions[key], state.parts(key)) for key, checker in checkers.items()}
    room = Room(target, progress, settings, waking)

    def note(key: Key, kind: str, name: str, miss: Miss | None, where: str = "") -> None:
        if miss:
            field = f"the answer to {miss.check.title}{where}"
            faults[key].append(Fault(kind, name, field, miss.check.expected, miss.found))

    def ask(key: Key, _step_aside: Callable[[], None]) -> None:
        checker, waiting = checkers[key], partial(progress.awaits, _title(key))
        try:
            if room.refusal(key):
                checker.not_asked |= dict.fromkeys(revisions[key], "the target has no room for a pod")
                return
            # The URL first, as that wakes a Service that has scaled to zero.
            note(key, key.kind, key.name, checker.url(state.parts(key), waiting), f" at the ingress {checker.ingress}")
            for name in revisions[key]:
                note(key, "Revision", name, checker.revision(name, waiting))
        finally:
            room.leave(key)
            progress.awaits(_title(key), None)

    jobs = [Job(key, partial(ask, key), lane=room.lane(key)) for key in checkers]
    Scheduler(jobs, settings.concurrency, 0, room).run()
    return faults


def _title(key: Key) -> str:
    return f"{key.namespace}/{key.name}"
