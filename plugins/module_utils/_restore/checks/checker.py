# SPDX-License-Identifier: GPL-3.0-or-later
"""Checker: sends the checks of one Service, and remembers which Revisions have passed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ..._core.bundle import Workload
from ..._core.objects import Key, dig
from ..._core.parts import ServiceParts
from ..._core.traffic import with_traffic
from ..services.plan.starts import Start, of_waking
from .plan import Ingress, RequestCheck
from .requests import FailedCheck, NotAsked, Requests, Waiting


def serving(kind: str, parts: ServiceParts) -> list[str]:
    """The Revisions that callers reach now. A Route follows a Configuration to its latest ready one."""
    return list(with_traffic(parts.served) if kind == "Service" else filter(None, [parts.latest_ready]))


def host_of(workload: Workload, parts: ServiceParts) -> str:
    """A new Service has no URL until it has passed its checks. Its settings know the one that it had at the source."""
    url = dig(parts.service, "status", "url") or workload.url
    return urlsplit(url).hostname or f"{workload.name}.{workload.namespace}.svc.cluster.local"


@dataclass
class Checker:
    requests: Requests
    key: Key
    host: str
    checks: list[RequestCheck]
    ingress: Ingress | None
    # Both by the name of a Revision, or by the Service's URL.
    passed: list[str] = field(default_factory=list)
    not_asked: dict[str, str] = field(default_factory=dict)

    def revision(self, name: str, waiting: Waiting) -> FailedCheck | None:
        """Asks each Revision once in a run."""
        if self.is_done_with(name):
            return None
        return self._note(name, self.requests.to_revision(self.key.namespace, name, self.host, self.checks, waiting))

    def url(self, parts: ServiceParts, waiting: Waiting) -> FailedCheck | None:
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

    def unchecked(self) -> list[str]:
        return [
            f"whether {whom} of {self.key.title} passes the checks, since {why}" for whom, why in self.not_asked.items()
        ]

    def _note(self, whom: str, fault: FailedCheck | NotAsked | None) -> FailedCheck | None:
        if isinstance(fault, NotAsked):
            self.not_asked[whom] = fault.why
            return None
        if fault is None:
            self.passed.append(whom)
        return fault
