# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a forwarder's metrics, and says what became of the requests that it sent to one side."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._core.objects import Object
from . import caddy

_LINE = re.compile(
    r"^caddy_http_(requests_in_flight|request_duration_seconds_count|response_duration_seconds_(?:bucket|sum))"
    r'\{(?:code="(\d+)",)?handler="(\w+)",host="([^"]*)",(?:method="\w+",)?server="forward"(?:,le="([^"]+)")?\} (\S+)$',
    re.MULTILINE,
)
# Interim answers, such as 100 Continue, come before the real one.
_INTERIM = (100, 102, 103)


@dataclass(frozen=True)
class Tally:
    # A request that could not be passed on has Caddy's own status, mostly 502.
    statuses: Counter[int] = field(default_factory=Counter)
    # These three are among the statuses too: those that got no answer to pass on, and two kinds that did.
    not_passed: int = 0
    grpc_errors: int = 0
    cut_short: int = 0
    # These two have no status: the caller left before the answer began, or is still waiting for it.
    given_up: int = 0
    waiting: int = 0
    # How many answers began within each number of seconds, of which the last is infinity, and the sum of their times.
    within: dict[float, int] = field(default_factory=dict)
    seconds: float = 0

    @property
    def requests(self) -> int:
        return self.statuses.total() + self.given_up + self.waiting

    @property
    def timed(self) -> int:
        return self.within.get(math.inf, 0)

    @property
    def mean_seconds(self) -> float:
        return self.seconds / self.timed if self.timed else 0

    def as_result(self) -> Object:
        return {
            "requests": self.requests,
            "statuses": {str(status): count for status, count in sorted(self.statuses.items())},
            "unanswered": self.given_up + self.waiting,
            "cut_short": self.cut_short,
            "grpc_errors": self.grpc_errors,
            "mean_ms": round(1000 * self.mean_seconds) if self.timed else None,
        }

    def __add__(self, other: Tally) -> Tally:
        return self._with(other, 1, self.statuses + other.statuses, self.waiting + other.waiting)

    def since(self, before: Tally) -> Tally:
        """Those that waited before and wait still cannot be told from new ones, and are counted."""
        return self._with(before, -1, self.statuses - before.statuses, self.waiting)

    def _with(self, other: Tally, sign: int, statuses: Counter[int], waiting: int) -> Tally:
        edges = sorted({*self.within, *other.within})
        return Tally(
            statuses,
            max(0, self.not_passed + sign * other.not_passed),
            max(0, self.grpc_errors + sign * other.grpc_errors),
            max(0, self.cut_short + sign * other.cut_short),
            max(0, self.given_up + sign * other.given_up),
            waiting,
            {edge: max(0, self.within.get(edge, 0) + sign * other.within.get(edge, 0)) for edge in edges},
            max(0, self.seconds + sign * other.seconds),
        )


class Sides(NamedTuple):
    target: Tally = Tally()
    source: Tally = Tally()

    def plus(self, other: Sides) -> Sides:
        return Sides(self.target + other.target, self.source + other.source)

    def since(self, before: Sides) -> Sides:
        return Sides(self.target.since(before.target), self.source.since(before.source))


def total(several: Iterable[Sides]) -> Sides:
    result = Sides()
    for sides in several:
        result = result.plus(sides)
    return result


@dataclass
class _Span:
    """What Caddy knows of the requests that have entered one counter."""

    open: int = 0
    # By status. A request that Caddy aborts, since one end has left in the middle of the body, never ends.
    begun: Counter[int] = field(default_factory=Counter)
    ended: Counter[int] = field(default_factory=Counter)
    within: Counter[float] = field(default_factory=Counter)
    seconds: float = 0


class Metrics:
    """The metrics of one pod at one moment."""

    def __init__(self, text: str = "") -> None:
        self._spans: defaultdict[tuple[str, str], _Span] = defaultdict(_Span)
        for family, code, handler, host, edge, value in _LINE.findall(text):
            span, status, number = self._spans[handler, host], int(code or 0), float(value)
            if status in _INTERIM:
                continue
            if family == "requests_in_flight":
                span.open += int(number)
            elif family.endswith("count"):
                span.ended[status] += int(number)
            elif family.endswith("sum"):
                span.seconds += number
            else:
                span.within[float(edge)] += int(number)
                span.begun[status] += int(number) if edge == "+Inf" else 0

    def sides(self, who: str) -> Sides:
        return Sides(self._tally(f"{who}-{caddy.TARGET}"), self._tally(f"{who}-{caddy.SOURCE}"))

    def by_host(self) -> Counter[str]:
        """The callers' requests, without ours."""
        found: Counter[str] = Counter()
        for (handler, host), span in self._spans.items():
            if handler == caddy.HOSTS:
                found[host.removesuffix(".")] += max(span.begun.total(), span.ended.total() + span.open)
        return found

    def _tally(self, name: str) -> Tally:
        whole, body, grpc = (
            self._spans.get((caddy.COUNTERS, name + part)) or _Span() for part in ("", caddy.BODY, caddy.GRPC_ERROR)
        )
        begun, ended, streaming = body.begun + grpc.begun, body.ended + grpc.ended, body.open + grpc.open
        unanswered = whole.ended - ended
        # Caddy has no status for a caller who has left, and writes 200.
        given_up = unanswered.pop(200, 0) + unanswered.pop(499, 0)
        return Tally(
            begun + unanswered,
            unanswered.total(),
            grpc.begun.total(),
            max(0, begun.total() - ended.total() - streaming),
            given_up,
            max(0, whole.open - streaming),
            dict(whole.within),
            whole.seconds,
        )
