# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes of a shift. Each leaves a state that the next run can finish or take back."""

from __future__ import annotations

import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..._backup import shifted
from ..._cluster.errors import ApiError
from ..._core import names, noted, patches
from ..._core.errors import KnopsError
from ..._core.objects import Object, condition, dig, is_being_deleted, is_ready, key_of, uid
from ..._core.progress import Progress
from ..._kinds import api
from ..._restore.checks.plan import RequestCheck
from ..._restore.checks.requests import WAKE_SECONDS, FailedCheck, Requests
from ..._restore.services.plan import readiness
from ..._restore.target.pod_trouble import Cause
from ..._restore.target.target import Target
from ..apply import edit, wait
from . import forwarder
from .plan import Options, Shift, has_seen, judge, takes_split

# A Route is Ready a moment before every replica of an ingress has stopped sending to the forwarder.
DRAIN_SECONDS = 5.0
_POLL_SECONDS = 1.0
# For how long the requests are counted where no step is taken.
_COUNT_SECONDS = 10
_PROBE = RequestCheck(0, headers={forwarder.PROBE: "1"})
# Any answer will do: one that has gone round in a loop shows in the counts.
_ANY_REQUEST = RequestCheck(0, method="HEAD", statuses=tuple(range(200, 600)))


@dataclass
class Shifter:
    """Carries out the shift of one Service."""

    shift: Shift
    checks: Sequence[RequestCheck]
    options: Options
    source: Target
    progress: Progress
    stop: threading.Event
    # What real callers got, and in how many seconds.
    answers: Counter[int] | None = None
    seconds: int = 0

    def run(self) -> None:
        with self.source.cache.following(self.shift.key.namespace, self.shift.key.name):
            self._run()

    def _run(self) -> None:
        shift = self.shift
        if shift.is_step:
            self._step()
        elif shift.is_way_back:
            self._take_back()
        elif shift.is_write:
            self._scale(shift.in_use, is_watched=False)
            self._give(shift.in_use, shift.percent, watched=shift.percent)
            self.remove_forwarders()
        elif shift.percent == 100:
            self._count(shift.in_use, min(self.options.watch_seconds, _COUNT_SECONDS), is_judged=False)

    def _step(self) -> None:
        shift, name = self.shift, self.shift.in_use
        # Nothing has been written yet for a Service that was still waiting for room.
        self._end_if_stopped()
        # A new forwarder that does not work is no reason to give up the share of one that does.
        is_at_stake = not (shift.in_use and shift.needs_forwarder)
        try:
            if shift.needs_forwarder:
                name = self._start_forwarder()
            else:
                self._wake(name)
            self._ask(name, [_PROBE])
            # The target may have scaled to zero. No caller should wait for that pod, and no step fail for it.
            self._ask(name, [_ANY_REQUEST], patience=WAKE_SECONDS)
            self._ask(name, self.checks)
            before, is_at_stake = self._read_counts(name), True
            self._give(
                name, shift.percent, watched=0 if shift.needs_forwarder else shifted.watched_percent(shift.service)
            )
            self._ask(name, [_ANY_REQUEST])
            judge(_since(before, self._read_counts(name)), 100, is_final=False)
            self._count(name, self.options.watch_seconds, is_judged=True)
            self._ask(name, self.checks)
            self._scale(name, is_watched=False)
            self._give(name, shift.percent, watched=shift.percent)
        except KnopsError as error:
            raise self._undone(error, is_at_stake or self.stop.is_set()) from None
        self.remove_forwarders()

    def _undone(self, error: KnopsError, goes_back: bool) -> KnopsError:
        try:
            if goes_back:
                self._take_back()
            self.remove_forwarders()
        except KnopsError as second:
            return KnopsError(f"{error.cause}. Going back failed too: {second.cause}", "Run rollback.yml")
        state = "All its requests are answered by the source" if goes_back else "Its share stays as it was"
        return KnopsError(f"{error.cause}. {state}", error.way_out)

    def _take_back(self) -> None:
        cluster, key = self.source.cluster, self.shift.key
        if shifted.is_touched(cluster.get(api.SERVICE, key.namespace, key.name)):
            self._give("", 0, watched=0)
            edit(cluster, api.SERVICE, key, lambda service: noted.handed_back(service, names.SHIFT, "traffic"))

    def _give(self, name: str, percent: int, watched: int) -> None:
        cluster, key, tags = self.source.cluster, self.shift.key, self.shift.tags
        service = edit(cluster, api.SERVICE, key, lambda s: shifted.with_share(s, name, percent, tags, watched))
        cache, place = self.source.cache, (key.namespace, key.name)

        def awaited() -> str | None:
            if percent:
                self._end_if_stopped()
            if not has_seen(cache.get(api.SERVICE, *place), service):
                return "Knative to see its new split"
            route = cache.get(api.ROUTE, *place)
            # Our copy may be from before a step that is being undone, and would look right. So the server is asked.
            if takes_split(route, service) and takes_split(route := cache.refresh(api.ROUTE, *place), service):
                return None
            return f"its Route to take the new split ({readiness.said(condition(route))})"

        wait(key, awaited, self.options.wait_timeout, self.progress)

    def _start_forwarder(self) -> str:
        for revision in self.shift.forwarders:
            name = key_of(revision).name
            try:
                self.source.cluster.create(api.REVISION, revision)
            except ApiError as error:
                if error.reason != "AlreadyExists":
                    raise
            if self._wake(name):
                return name
        raise KnopsError(
            f"its forwarder crashes, with the image {self.options.image}",
            "Set forwarder_image to an image with caddy 2 on its PATH",
        )

    def _scale(self, name: str, is_watched: bool) -> None:
        """From Knative 1.21 on, this restarts no pod."""

        def scaled(revision: Object) -> Object:
            result = patches.draft(revision)
            result["metadata"]["annotations"] |= forwarder.scale(is_watched)
            return result

        edit(self.source.cluster, api.REVISION, api.REVISION.key(self.shift.key.namespace, name), scaled)

    def _wake(self, name: str) -> bool:
        """Whether it gets a pod that does not crash."""
        key, pods = self.shift.key, list[Object]()
        self._scale(name, is_watched=True)

        def awaited() -> str | None:
            self._end_if_stopped()
            revision = self.source.cache.get(api.REVISION, key.namespace, name) or {}
            pods[:] = self._pods(name)
            if (is_ready(revision) and any(map(_serves, pods))) or any(map(_has_crashed, pods)):
                return None
            trouble = self.source.pods.trouble(revision) if revision else None
            said = trouble.text if trouble else readiness.said(condition(revision))
            is_final = condition(revision).get("reason") in ("ContainerMissing", "ProgressDeadlineExceeded")
            if is_final or (trouble and trouble.cause is Cause.NO_IMAGE):
                raise KnopsError(
                    f"its forwarder does not start ({said})", "Set forwarder_image to one that the source can pull"
                )
            return f"its forwarder to start ({said})"

        wait(key, awaited, self.options.wait_timeout, self.progress, _POLL_SECONDS)
        return not any(map(_has_crashed, pods))

    def remove_forwarders(self) -> None:
        """Those that the Service no longer names."""
        cluster, key = self.source.cluster, self.shift.key
        named = {t["revisionName"] for t in shifted.forwarded(cluster.get(api.SERVICE, key.namespace, key.name))}
        found, _version = cluster.listing(api.REVISION, key.namespace, selector=f"{names.CONFIGURATION}={key.name}")
        idle = [obj for obj in found if shifted.is_forwarder(key_of(obj).name) and key_of(obj).name not in named]
        if any(map(is_ready, idle)):
            time.sleep(DRAIN_SECONDS)
        for obj in idle:
            cluster.delete(api.REVISION, key.namespace, key_of(obj).name, uid=uid(obj))

    def _ask(self, name: str, checks: Sequence[RequestCheck], patience: float = 0) -> None:
        """Through the forwarder. Knative's queue-proxy takes the host from this header."""
        site, namespace = self.shift.sites[""], self.shift.key.namespace
        own = [replace(check, headers={**check.headers, "K-Original-Host": site.hosts[0]}) for check in checks]
        requests, deadline = Requests(self.source, wakes=False), time.monotonic() + patience
        while True:
            fault = requests.to_revision(namespace, name, site.hosts[0], own, lambda _what: self._end_if_stopped())
            if not isinstance(fault, FailedCheck) or time.monotonic() >= deadline:
                break
        if isinstance(fault, FailedCheck) and checks[0] is _PROBE:
            raise KnopsError(
                f"its forwarder does not reach {site.new_host} at {site.via}: it got {fault.found}",
                "Set forward_to or forward_private_to to an address that the source's pods reach. With https, it "
                f"needs a certificate for {site.server_name} that forwarder_image trusts",
            )
        if isinstance(fault, FailedCheck):
            what = "a request" if checks[0] is _ANY_REQUEST else fault.check.title
            raise KnopsError(f"through the forwarder, {what} got {fault.found}", "Mend the application or the check")
        if fault:
            raise KnopsError(f"its forwarder cannot be asked: {fault.why}", "Run again")

    def _count(self, name: str, seconds: int, is_judged: bool) -> None:
        before = self._read_counts(name)
        latest, began, is_final = dict(before), time.monotonic(), False
        self.progress.say(f"{self.shift.key.title}: {self.shift.percent}% is forwarded; watching for {seconds} s")
        while not is_final:
            self.stop.wait(min(_POLL_SECONDS, seconds))
            self._end_if_stopped()
            latest |= self._read_counts(name)
            self.answers, self.seconds = _since(before, latest), round(time.monotonic() - began)
            is_final = time.monotonic() - began >= seconds
            if is_judged:
                judge(self.answers, self.options.max_error_percent, is_final)

    def _read_counts(self, name: str) -> dict[str, Counter[int]]:
        """By pod. One that is starting or ending may not answer."""
        cluster, namespace, found = self.source.cluster, self.shift.key.namespace, {}
        pods = list(filter(_serves, self._pods(name)))
        for pod in pods:
            place = namespace, key_of(pod).name, forwarder.METRICS_PORT
            reply = cluster.through_proxy(*place, "GET", "/metrics", {}, wait_seconds=10, kind=api.POD)
            if reply.status == 200:
                found[uid(pod)] = forwarder.answers(reply.body.decode(errors="replace"))
        # Outside a step, a forwarder without callers has no pod.
        if not found and (pods or self.shift.is_step):
            raise KnopsError(
                "no pod of its forwarder says how the requests fare",
                f"Let the API server reach port {forwarder.METRICS_PORT} of those pods",
            )
        return found

    def _pods(self, name: str) -> list[Object]:
        return self.source.cluster.listing(
            api.POD, self.shift.key.namespace, selector=f"{names.KNATIVE}revision={name}"
        )[0]

    def _end_if_stopped(self) -> None:
        if self.stop.is_set():
            raise KnopsError("the run was interrupted", "Run it again")


def _serves(pod: Object) -> bool:
    return condition(pod).get("status") == "True" and not is_being_deleted(pod)


def _has_crashed(pod: Object) -> bool:
    statuses = dig(pod, "status", "containerStatuses") or []
    return any(status.get("restartCount") and not status.get("ready") for status in statuses)


def _since(before: dict[str, Counter[int]], now: dict[str, Counter[int]]) -> Counter[int]:
    return sum((counts - before.get(pod, Counter()) for pod, counts in now.items()), Counter())
