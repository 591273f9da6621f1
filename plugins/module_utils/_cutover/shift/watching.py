# SPDX-License-Identifier: GPL-3.0-or-later
"""Proves a forwarder before it gets callers, and watches a step. It sends requests, and writes to no cluster."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..._core.answers import in_words
from ..._core.errors import KnopsError
from ..._core.objects import Object
from ..._kinds import mesh
from ..._restore.checks.plan import RequestCheck
from ..._restore.checks.requests import WAKE_SECONDS, FailedCheck, Requests
from ..run import Run
from . import caddy, refusals, verdict
from .counts import Counts
from .forwarder import Forwarders
from .plan import Shift, Stage, Step
from .sites import Site
from .tally import Metrics, Sides, total
from .verdict import Watch

# Where no step is taken, the requests are counted for this long.
_COUNT_SECONDS = 10
# A side that differs in each answer has been proved to by then.
_MOST_ROUNDS = 12
# One reading that fails ends no step.
_READS = 3
_ANY_STATUS = tuple(range(200, 600))
_HEAD = RequestCheck(0, method="HEAD", statuses=_ANY_STATUS)


class TargetIsWorse(KnopsError):
    pass


class InMesh(KnopsError):
    pass


class Watcher:
    """Has the requests and the counts of one Service's forwarders. end_if_stopped raises to end any wait."""

    def __init__(self, shift: Shift, forwarders: Forwarders, run: Run, end_if_stopped: Callable[[], None]) -> None:
        self._shift, self._forwarding, self._limits = shift, forwarders.forwarding, shift.options.limits
        self._run, self._end_if_stopped = run, end_if_stopped
        self._requests = Requests(run.old, wakes=False, pods_of=lambda _namespace, name: self._pods(name))
        self._counts = Counts(run.old.cluster)
        self._site, *self._tags = self._forwarding.sites
        # The last metrics of each pod, by forwarder. A pod that has gone keeps its counts.
        self._metrics: dict[str, dict[str, Metrics]] = {}
        self._earlier = Sides()

    def close(self) -> None:
        self._counts.close()

    def prove(self, name: str) -> None:
        """Shows that a forwarder is in no mesh and reaches the target. The first one also proves its image."""
        if sign := next(filter(None, map(mesh.sign_on_pod, self._pods(name))), None):
            raise InMesh(f"its forwarder's pods are in a service mesh ({sign})", refusals.OUT_OF_A_MESH)
        self._prove_way(name)
        if self._metrics:
            return
        whole = RequestCheck(0, headers=caddy.PROOF, contains=" ".join(caddy.PROOF.values()))
        if self._send(name, caddy.HEADERS, [whole]):
            raise KnopsError(
                "its forwarder drops headers whose names have an underscore or a dot, such as X_API_KEY",
                "Set forwarder_image to an image of Caddy 2.11.2, or leave it out",
            )
        # The first request has opened the connection, which callers will find open.
        before = self._read(name)
        self._prove_way(name)
        if not (way := _sides(self._read(name), before, caddy.PROBES).target).timed:
            raise KnopsError("its forwarder does not count requests", "Set forwarder_image to an image of Caddy 2.11.2")
        self._limits = replace(self._limits, way_seconds=way.mean_seconds)

    def why_source_is_not_reached(self, name: str) -> str | None:
        """Also wakes the source's Revisions, so that none of their cold starts is part of the yardstick."""
        fault = self._send(name, caddy.WAY_TO_SOURCE, [RequestCheck(0)])
        fault = fault or self._send(name, caddy.SOURCE, [_HEAD], patience=WAKE_SECONDS)
        return fault.found if fault else None

    def prepare(self, name: str, stage: Stage) -> None:
        """The target may have scaled to zero. No caller should wait for that pod, and no step fail for it."""
        self._wake(name, caddy.TARGET, self._site)
        self._check(name)
        if stage.weight is not None and stage.percent == 100:
            for site in self._tags:
                self._compare(name, site, [_HEAD], f"its tag {site.tag}")

    def watch(self, name: str, stage: Stage, give: Callable[[], None], meanwhile: Callable[[], None]) -> None:
        """give() moves the requests, and meanwhile() is called after each look. Raises where the step fails."""
        steps, compares = self._run.shifted[self._shift.key].steps, stage.weight is not None
        # Callers are the better judges, so what we ask here only spares them a target that is plainly wrong.
        if compares and not steps:
            self._compare(name, self._site, self._probes(), "it")
        before = self._read(name)
        give()
        # It shows in the counts if this one comes back in a loop.
        self._send(name, caddy.TARGET, [_HEAD])
        earlier, is_whole = self._earlier if compares else Sides(), stage.weight == 100
        began, watch = time.monotonic(), Watch(stage.seconds, self._limits, compares, earlier, is_whole)
        doing = "measuring the source" if stage.is_lead_in else "watching"
        self._say(f"{stage.percent}% is forwarded; {doing} for {stage.seconds} s")
        steps.append(Step(stage.percent, is_compared=compares, is_taken=not stage.is_lead_in))
        while True:
            self._run.stop.wait(watch.pause)
            self._end_if_stopped()
            now, elapsed = self._read(name), time.monotonic() - began
            shielded, tags = _sides(now, before, caddy.SHIELDED).source, _sides(now, before, caddy.TAGS).target
            watch.look(_sides(now, before, caddy.CALLERS), elapsed, tags, shielded)
            steps[-1] = replace(steps[-1], sides=watch.sides, shielded=shielded.requests, seconds=round(elapsed))
            self._refuse_mishaps(now, before)
            if watch.is_over:
                break
            meanwhile()
        self._conclude(name, watch, steps)
        # The next step may leave the source few requests or none.
        self._earlier = watch.handed_on(with_source=stage.is_before_most)

    def count(self, name: str) -> Step:
        """Counts the requests that still come through a forwarder at rest. Without callers, it has no pod."""
        before, seconds = self._counts.read(self._pods(name)), min(self._shift.options.watch_seconds, _COUNT_SECONDS)
        self._run.stop.wait(seconds)
        now = self._counts.read(self._pods(name))
        sides = _sides(now, before, caddy.CALLERS).plus(_sides(now, before, caddy.TAGS))
        return Step(100, is_compared=False, is_taken=False, sides=sides, seconds=seconds)

    def _conclude(self, name: str, watch: Watch, steps: list[Step]) -> None:
        step = steps[-1]
        target, source = (in_words(side.as_result()) for side in step.sides)
        self._say(
            f"at {step.percent}% the target got {target}" + (f", the source {source}" if step.is_compared else "")
        )
        if watch.has_failed:
            raise _worse(f"at {step.percent}%, {watch.difference}")
        if step.is_compared and step.is_taken and min(side.requests for side in step.sides) < verdict.ENOUGH:
            step = replace(step, asked=self._compare(name, self._site, self._probes(), "it"))
        self._check(name)
        steps[-1] = replace(step, has_passed=True, doubt=str(watch.difference or ""))

    def _refuse_mishaps(self, now: dict[str, Metrics], before: dict[str, Metrics]) -> None:
        """These say nothing about the application, and end a step at once."""
        callers = _sides(now, before, caddy.CALLERS)
        if callers.target.statuses[caddy.LOOP] or _sides(now, before, caddy.ASKED).target.statuses[caddy.LOOP]:
            raise KnopsError(
                "forwarded requests come back to the source, in a loop",
                "Set forward_to and forward_private_to to the target's ingress",
            )
        if _sides(now, before, caddy.WITHHELD).source.requests:
            raise refusals.ClearText("a caller has reached it by HTTPS")
        if callers.source.not_passed > max(2, callers.source.requests / 100):
            raise KnopsError("its forwarder no longer reaches the source's Revisions", "Look at Knative's activator")

    def _probes(self) -> list[RequestCheck]:
        """Only what may be repeated goes to both sides."""
        return [replace(c, statuses=_ANY_STATUS, contains=None) for c in self._shift.checks if c.may_repeat] or [_HEAD]

    def _compare(self, name: str, site: Site, probes: list[RequestCheck], whom: str) -> Sides:
        """Asks both sides, and goes on for as long as the target seems worse."""
        for side in (caddy.TARGET, caddy.SOURCE):
            self._wake(name, side, site)
        before = self._read(name)
        for _round in range(_MOST_ROUNDS):
            for side in (caddy.TARGET, caddy.SOURCE):
                self._send(name, side, probes, site)
            asked = _sides(self._read(name), before, caddy.ASKED)
            found = verdict.judge(asked, 0, self._limits)
            if not found:
                break
            if found.is_proved:
                sent = "HEAD /" if probes == [_HEAD] else "the checks"
                raise _worse(f"when we asked {whom} with {sent}, {found}")
        return asked

    def _wake(self, name: str, side: str, site: Site) -> None:
        if fault := self._send(name, side, [_HEAD], site, patience=WAKE_SECONDS):
            cause = f"through the forwarder, HEAD / got {fault.found} from the {side}"
            raise (TargetIsWorse if side == caddy.TARGET else KnopsError)(cause, f"Look at its logs at the {side}")

    def _check(self, name: str) -> None:
        if fault := self._send(name, caddy.TARGET, self._shift.checks):
            cause = f"through the forwarder, {fault.check.title} got {fault.found}"
            raise TargetIsWorse(cause, "Mend the application or the check")

    def _prove_way(self, name: str) -> None:
        site = self._site
        if fault := self._send(name, caddy.WAY_TO_TARGET, [RequestCheck(0)]):
            trust = f". It needs a certificate for {site.server_name} that forwarder_image trusts" * site.via.tls
            raise KnopsError(
                f"its forwarder does not reach {site.new_host} at {site.via}: it got {fault.found}",
                f"Set forward_to or forward_private_to to an address that the source's pods reach{trust}",
            )

    def _send(
        self,
        name: str,
        wish: str,
        checks: Sequence[RequestCheck],
        site: Site | None = None,
        patience: float = 0,
    ) -> FailedCheck | None:
        """Returns the first that does not pass. Knative's queue-proxy takes the Host from K-Original-Host."""
        host, deadline = (site or self._site).hosts[0], time.monotonic() + patience
        ours = {"K-Original-Host": host, **self._forwarding.asking(wish)}
        own = [replace(check, headers={**check.headers, **ours}) for check in checks]
        while True:
            namespace = self._forwarding.namespace
            fault = self._requests.to_revision(namespace, name, host, own, lambda _what: self._end_if_stopped())
            if fault and not isinstance(fault, FailedCheck):
                raise KnopsError(f"its forwarder cannot be asked: {fault.why}", "Run again")
            if fault is None or time.monotonic() >= deadline:
                return fault

    def _read(self, name: str) -> dict[str, Metrics]:
        for _attempt in range(_READS):
            if found := self._counts.read(self._pods(name)):
                self._metrics[name] = self._metrics.get(name, {}) | found
                return self._metrics[name]
            self._run.stop.wait(verdict.LOOK_SECONDS)
            self._end_if_stopped()
        raise KnopsError(
            "no pod of its forwarder says how the requests fare",
            f"Get the right to pods/portforward, or let the API server reach their port {caddy.METRICS_PORT}",
        )

    def _pods(self, name: str) -> list[Object]:
        return self._run.forwarder_pods.of(self._forwarding.namespace, name)

    def _say(self, text: str) -> None:
        self._run.progress.say(f"{self._shift.key.title}: {text}")


def _worse(cause: str) -> TargetIsWorse:
    way_out = "Look at its logs at the target. max_error_percent and max_slowdown say how much worse it may be"
    return TargetIsWorse(cause, way_out)


def _sides(now: dict[str, Metrics], before: dict[str, Metrics], who: str) -> Sides:
    return total(metrics.sides(who).since(before.get(pod, Metrics()).sides(who)) for pod, metrics in now.items())
