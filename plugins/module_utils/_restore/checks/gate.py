# SPDX-License-Identifier: GPL-3.0-or-later
"""Each Revision that is to get traffic passes the user's checks."""

from __future__ import annotations

from ..._core.errors import KnopsError
from ..._core.objects import is_ready
from ..._core.parts import ServiceParts
from ..._core.traffic import resolve, with_traffic
from ..services.apply import ready
from ..services.apply.writer import ServiceWriter
from .checker import Checker, serving
from .requests import FailedCheck, Waiting


class ChecksGate(Checker):
    def before_traffic(self, writer: ServiceWriter) -> None:
        """Each as soon as it is Ready, since it may have scaled to zero by the time that the last one is."""

        def due(parts: ServiceParts) -> list[str]:
            names = _shares(writer, parts)
            return [name for name in names if is_ready(parts.find(name)) and not self.is_done_with(name)]

        while names := due(writer.until(lambda parts: None if due(parts) else ready.awaited(writer, parts), idle=True)):
            if failed := self.revision(names[0], _waiting(writer)):
                raise _failure(f"Revision {names[0]}", failed, "No traffic was moved")
            _refuse_unasked(writer, self, names[0])

    def after_traffic(self, writer: ServiceWriter) -> None:
        """Once traffic is where it belongs: the Revisions that no gate has seen, and the Service's own URL."""
        parts, state = writer.look(), "It has the source's traffic, and keeps it"
        # First, as this wakes a Service that has scaled to zero.
        if failed := self.url(parts, _waiting(writer)):
            raise _failure(f"its URL, at the ingress {self.ingress},", failed, state)
        for name in serving(writer.plan.workload.kind, parts):
            if failed := self.revision(name, _waiting(writer)):
                raise _failure(f"Revision {name}", failed, state)

    def remark(self) -> str | None:
        return f"checks passed by {', '.join(self.passed)}" if self.passed else None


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


def _failure(whom: str, failed: FailedCheck, state: str) -> KnopsError:
    return KnopsError(
        f"{whom} fails {failed.check.title}: expected {failed.check.expected}, got {failed.found}",
        f"Mend the application or the check, and run again. {state}",
    )
