# SPDX-License-Identifier: GPL-3.0-or-later
"""kn_verify's part of the option checks: send them to the Revisions that serve now."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ..._core.changes import Difference
from ..._core.objects import Key
from ..run.scheduler import Admission, Job, Scheduler
from ..services.plan.starts import Starts
from ..target.rights import lacking, refusal
from ..verify import Comparison, Verification
from . import requests
from .checker import Checker, host_of, serving
from .plan import NOT_IN_CHECK_MODE, Ingress, RequestCheck, by_workload, unused
from .requests import FailedCheck, Requests


def ask_what_serves(
    checks: Sequence[RequestCheck],
    ingress: Ingress | None,
    verification: Verification,
    admit: Callable[[Starts], Admission],
) -> Comparison:
    """Each failed check is a difference."""
    target, chosen = verification.target, by_workload(checks, verification.wanted)
    if missing := lacking(target.cluster, requests.rights(target.cluster, chosen)):
        raise refusal(target.cluster, missing)
    faults: dict[Key, list[Difference]] = {}
    if verification.settings.check_mode and chosen:
        unchecked = [NOT_IN_CHECK_MODE]
    else:
        sender = Requests(target, wakes=True)
        hosts = {w.key: host_of(w, verification.state.parts(w.key)) for w in verification.wanted.bundle.workloads}
        checkers = {key: Checker(sender, key, hosts[key], own, ingress) for key, own in chosen.items()}
        faults = _ask_all(checkers, verification, admit)
        unchecked = [text for checker in checkers.values() for text in checker.unchecked()]
    warnings = [*unused(checks, ingress, verification.wanted), *(f"Not checked: {text}." for text in unchecked)]
    return Comparison(faults, unchecked, warnings)


def _ask_all(
    checkers: dict[Key, Checker], verification: Verification, admit: Callable[[Starts], Admission]
) -> dict[Key, list[Difference]]:
    state, progress = verification.state, verification.progress
    faults: dict[Key, list[Difference]] = {key: [] for key in checkers}
    revisions = {key: serving(key.kind, state.parts(key)) for key in checkers}
    waking = {key: checker.waking(revisions[key], state.parts(key)) for key, checker in checkers.items()}
    admission = admit(waking)

    def note(key: Key, kind: str, name: str, failed: FailedCheck | None, where: str = "") -> None:
        if failed:
            field = f"the answer to {failed.check.title}{where}"
            faults[key].append(Difference(kind, name, field, failed.check.expected, failed.found))

    def ask(key: Key, _step_aside: Callable[[], None]) -> None:
        checker, waiting = checkers[key], partial(progress.awaits, key.title)
        try:
            if admission.refusal(key):
                checker.not_asked |= dict.fromkeys(revisions[key], "the target has no room for a pod")
                return
            # The URL first, as that wakes a Service that has scaled to zero.
            note(key, key.kind, key.name, checker.url(state.parts(key), waiting), f" at the ingress {checker.ingress}")
            for name in revisions[key]:
                note(key, "Revision", name, checker.revision(name, waiting))
        finally:
            admission.leave(key)
            progress.awaits(key.title, None)

    jobs = [Job(key, partial(ask, key), queue=admission.queue_of(key)) for key in checkers]
    Scheduler(jobs, verification.settings.concurrency, 0, admission).run()
    return faults
