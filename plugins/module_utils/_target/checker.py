# SPDX-License-Identifier: GPL-3.0-or-later
"""The checks of one Service, and what has come of them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from .._model.objects import dig
from .._model.parts import ServiceParts
from .._plan.request_checks import Ingress, RequestCheck, with_traffic
from .._plan.starts import Start, of_waking
from .requests import Miss, NotAsked, Requests, Waiting


def serving(kind: str, parts: ServiceParts) -> list[str]:
    """The Revisions that callers reach now. A Route follows a Configuration to its latest ready one."""
    return list(with_traffic(parts.served) if kind == "Service" else filter(None, [parts.latest_ready]))


@dataclass
class Checker:
    requests: Requests
    namespace: str
    checks: list[RequestCheck]
    ingress: Ingress | None
    # Both by the name of a Revision, or by the Service's URL.
    passed: list[str] = field(default_factory=list)
    not_asked: dict[str, str] = field(default_factory=dict)

    def revision(self, name: str, waiting: Waiting) -> Miss | None:
        """Asks each Revision once in a run."""
        if self.is_done_with(name):
            return None
        return self._note(name, self.requests.to_revision(self.namespace, name, self.checks, waiting))

    def url(self, parts: ServiceParts, waiting: Waiting) -> Miss | None:
        url = dig(parts.service, "status", "url")
        if not (self.ingress and url):
            return None
        return self._note(url, self.requests.to_url(self.ingress, url, self.checks, waiting))

    def waking(self, revisions: Iterable[str], parts: ServiceParts) -> list[Start]:
        """The pods that asking these Revisions would start."""
        asleep = list(of_waking(revisions, parts))
        return asleep if asleep and (self.ingress or self.requests.may_wake) else []

    def is_done_with(self, name: str) -> bool:
        return name in self.passed or name in self.not_asked

    def unchecked(self, title: str) -> list[str]:
        return [f"whether {whom} of {title} passes the checks, since {why}" for whom, why in self.not_asked.items()]

    def _note(self, whom: str, fault: Miss | NotAsked | None) -> Miss | None:
        if isinstance(fault, NotAsked):
            self.not_asked[whom] = fault.why
            return None
        if fault is None:
            self.passed.append(whom)
        return fault
