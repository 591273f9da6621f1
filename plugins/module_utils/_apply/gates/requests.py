# SPDX-License-Identifier: GPL-3.0-or-later
"""Each Revision that is to get traffic passes the user's checks."""

from __future__ import annotations

from ..._errors import KnopsError
from ..._model.objects import is_ready
from ..._model.parts import ServiceParts
from ..._model.traffic import resolve
from ..._plan.request_checks import with_traffic
from ..._target.checker import Checker, serving
from ..._target.requests import Miss, Waiting
from ..writer import ServiceWriter
from . import ready


def ask(writer: ServiceWriter) -> None:
    """Each as soon as it is Ready, since it may have scaled to zero by the time that the last one is."""
    if not (checker := writer.checker):
        return

    def due(parts: ServiceParts) -> list[str]:
        names = _shares(writer, parts)
        return [name for name in names if is_ready(parts.find(name)) and not checker.is_done_with(name)]

    while names := due(writer.until(lambda parts: None if due(parts) else ready.awaited(writer, parts), idle=True)):
        if miss := checker.revision(names[0], _waiting(writer)):
            raise _failure(f"Revision {names[0]}", miss, "No traffic was moved")
        _refuse_unasked(writer, checker, names[0])


def ask_what_serves(writer: ServiceWriter) -> None:
    """Once traffic is where it belongs: the Revisions that no gate has seen, and the Service's own URL."""
    if not (checker := writer.checker):
        return
    parts, state = writer.look(), "It has the backup's traffic, and keeps it"
    # First, as this wakes a Service that has scaled to zero.
    if miss := checker.url(parts, _waiting(writer)):
        raise _failure(f"its URL, at the ingress {checker.ingress},", miss, state)
    for name in serving(writer.plan.workload.kind, parts):
        if miss := checker.revision(name, _waiting(writer)):
            raise _failure(f"Revision {name}", miss, state)


def _shares(writer: ServiceWriter, parts: ServiceParts) -> dict[str, int]:
    """Of the Revisions that may be the latest, Knative takes the newest that is Ready."""
    plan = writer.plan
    latest = next((name for name in reversed(plan.latest_candidates) if is_ready(parts.find(name))), plan.latest_ready)
    return with_traffic(resolve(plan.workload.targets, latest)) if plan.is_service else {latest: 100}


def _refuse_unasked(writer: ServiceWriter, checker: Checker, name: str) -> None:
    """A Revision that could not be asked may keep the traffic that it has, but gets no more."""
    plan = writer.plan
    if name not in checker.not_asked or not plan.settings.start_pods:
        return
    before = with_traffic(plan.parts.served) if plan.is_service else {plan.parts.latest_ready: 100}
    if _shares(writer, writer.look()).get(name, 0) > before.get(name, -1):
        raise KnopsError(
            f"Revision {name} is to get traffic, and cannot be checked: {checker.not_asked.pop(name)}",
            "Ask for the right to wake it, as docs/checks.md says, or run without checks. No traffic was moved",
        )


def _waiting(writer: ServiceWriter) -> Waiting:
    def note(awaited: str) -> None:
        writer.look()
        writer.note(awaited)

    return note


def _failure(whom: str, miss: Miss, state: str) -> KnopsError:
    return KnopsError(
        f"{whom} fails {miss.check.title}: expected {miss.check.expected}, got {miss.found}",
        f"Mend the application or the check, and run again. {state}",
    )
