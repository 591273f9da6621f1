# SPDX-License-Identifier: GPL-3.0-or-later
"""Start no more pods than the target is taking. docs/checks.md explains the rules.

A Revision that is created without room stays failed once Knative's progress deadline has passed, and Kubernetes tries
a pod that a quota has refused ever more rarely. So a Service waits here, before its first write.
"""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..._core.errors import KnopsError
from ..._core.objects import Key, condition, dig, is_current, is_ready
from ..._core.parallel import each
from ..._core.progress import Progress
from ..._kinds import api
from ..run.scheduler import Admission
from ..services.plan.starts import Start, Starts, is_asleep
from ..settings import CONCURRENCY, Settings
from ..target.pod_trouble import Cause, Trouble
from ..target.target import Target
from . import quota
from .quota import Amounts, Limit

# By Knative's defaults, a pod that gets no request stays for the first of these, and is gone after the second.
_STAYS_SECONDS, GONE_SECONDS = 60.0, 180.0
# After this long without a complaint, a pod that we cannot see is taken to have its place.
_QUIET_SECONDS = 10.0
_LOOK_SECONDS, _QUOTA_SECONDS = 0.1, 1.0
_WHEN_TIGHT = 2


@dataclass(eq=False)
class _Claim:
    """One Service's claim on room."""

    key: Key
    starts: Sequence[Start]
    one_pod: Amounts
    all_pods: Amounts
    # When Knative had acted on all its Revisions, and when their pods had a place or the Service had ended.
    seen: float | None = None
    settled: float | None = None
    blocked: Trouble | None = None
    waited: float = 0
    refusal: KnopsError | None = None


@dataclass
class _Window:
    """As many Services may be starting as have lately found a place, and a first wave more until room is short."""

    first_wave: int
    starting: set[_Claim] = field(default_factory=set)
    lately: deque[float] = field(default_factory=deque)
    last_placed: float | None = None
    was_short: bool = False
    # Since when a Service has been held back for lack of room, with none finding a place.
    short_since: float | None = None

    def is_full(self, now: float) -> bool:
        while self.lately and self.lately[0] < now - _STAYS_SECONDS:
            self.lately.popleft()
        size = max(_WHEN_TIGHT, len(self.lately)) if self.was_short else self.first_wave + len(self.lately)
        return len(self.starting) >= size

    def place(self, claim: _Claim, now: float) -> None:
        self.starting.discard(claim)
        self.lately.append(now)
        self.last_placed, self.short_since = now, None

    def expects_room_until(self) -> float:
        """Our own pods will have left by then."""
        return float("-inf") if self.last_placed is None else self.last_placed + GONE_SECONDS

    def complaint(self, cause: Cause) -> str | None:
        return next(
            (claim.blocked.text for claim in self.starting if claim.blocked and claim.blocked.cause is cause), None
        )


@dataclass
class _Namespace:
    window: _Window
    has_serving: bool
    # Both None where we may not list quotas.
    at_start: list[Limit] | None
    limits: list[Limit] | None
    read_at: float
    is_due: bool = False
    # Those whose pods the last reading of the quotas may not have counted.
    promised: list[_Claim] = field(default_factory=list)


class Room(Admission):
    """The scheduler's thread calls look() and admits(), and each Service's thread the rest."""

    def __init__(
        self,
        target: Target,
        progress: Progress,
        settings: Settings,
        starts: Starts,
        is_ending: Callable[[], bool] = lambda: False,
    ) -> None:
        self._is_ending = is_ending
        self._target, self._progress, self._patience = target, progress, settings.wait_timeout
        self._claims = {key: _claim(key, own) for key, own in starts.items() if own}
        self._queued = set(self._claims)
        # Admitted, and not yet Ready.
        self._watched: set[_Claim] = set()
        self._window = _Window(max(settings.concurrency, CONCURRENCY))
        self._lock = threading.Lock()
        self._looked = time.monotonic()
        names = sorted({key.namespace for key in self._claims})
        self._namespaces = dict(zip(names, each(self._read_namespace, names), strict=True))

    def queue_of(self, key: Key) -> str | None:
        return key.namespace if key in self._claims else None

    def admits(self, key: Key) -> bool:
        """Also true for a Service for which no room will come, which then has a refusal, and once the run is ending."""
        if self._is_ending():
            return True
        claim, namespace, now = self._claims[key], self._namespaces[key.namespace], time.monotonic()
        with self._lock:
            # Older releases of Knative try no pod in a dry run, so nothing has said this yet.
            if limit := quota.too_small(namespace.limits or [], claim.one_pod):
                claim.refusal = _never_fits(key, limit)
                return True
            if shortage := self._in_namespace(claim, namespace, now):
                return self._gives_up(claim, namespace.window, shortage, now)
            if self._window.is_full(now):
                shortage = self._window.complaint(Cause.NODES)
                return bool(shortage and self._gives_up(claim, self._window, shortage, now))
            # Nobody can tell from outside what a pod costs in the end, so under a quota a namespace starts gently.
            if namespace.limits != [] and namespace.window.is_full(now):
                return False
            for group in (self._window.starting, namespace.window.starting, self._watched):
                group.add(claim)
            namespace.promised.append(claim)
            self._dequeue(key)
            return True

    def refusal(self, key: Key) -> KnopsError | None:
        return self._claims[key].refusal if key in self._claims else None

    def waited(self, key: Key) -> float:
        """The seconds for which its pods have waited for room that our other pods were about to make."""
        return self._claims[key].waited if key in self._claims else 0

    def leave(self, key: Key) -> None:
        if not (claim := self._claims.get(key)):
            return
        with self._lock:
            self._settle(claim, time.monotonic(), has_place=claim in self._watched and not claim.blocked)
            self._watched.discard(claim)
            self._dequeue(key)

    def look(self) -> None:
        """See how the pods that were started are faring, and read the quotas again that hold a Service back."""
        now = time.monotonic()
        elapsed = now - self._looked
        if elapsed < _LOOK_SECONDS:
            return
        self._looked = now
        with self._lock:
            watched = list(self._watched)
        states = [self._state(claim, now) for claim in watched]
        with self._lock:
            for claim, (has_place, trouble) in zip(watched, states, strict=True):
                if claim in self._watched:
                    self._update(claim, has_place, trouble, now, elapsed)
        due = [name for name, namespace in self._namespaces.items() if namespace.is_due]
        # However many namespaces are full, this makes five requests a second at most.
        pause = max(_QUOTA_SECONDS, len(due) / 5)
        each(self._read_again, [name for name in due if now - self._namespaces[name].read_at > pause])

    def _in_namespace(self, claim: _Claim, namespace: _Namespace, now: float) -> str | None:
        """Why the namespace has no room for it."""
        window = namespace.window
        # Those that a quota has refused come first, or later ones would keep taking their room.
        if complaint := window.complaint(Cause.QUOTA):
            return complaint
        if not namespace.limits:
            return None
        wanted = [claim.all_pods, *(other.all_pods for other in namespace.promised)]
        if namespace.has_serving:
            wanted.append(quota.spare(namespace.at_start or [], claim.one_pod))
        # No room is about to come, so one Service may use what there is, if need be for one Revision after another.
        if not window.starting and now > window.expects_room_until():
            wanted = [claim.one_pod]
        limit = quota.exceeded(namespace.limits, quota.total(wanted))
        if limit is None:
            return None
        namespace.is_due = True
        rest = "" if quota.exceeded([limit], claim.all_pods) else ", and the rest is promised or kept free"
        return f"the quota {limit.quota} of namespace {claim.key.namespace} has {limit.text} in use{rest}"

    def _gives_up(self, claim: _Claim, window: _Window, shortage: str, now: float) -> bool:
        window.short_since = window.short_since or now
        self._progress.holds_back(f"waiting for room for pods, with {len(self._queued)} Services to go: {shortage}")
        if now < max(window.short_since, window.expects_room_until()) + self._patience:
            return False
        claim.refusal = KnopsError(
            f"not started, since there has been no room for its pods for {self._patience} s ({shortage})",
            "Make room or raise wait_timeout, and run again. An import needs none with start_pods set to false",
        )
        return True

    def _dequeue(self, key: Key) -> None:
        self._queued.discard(key)
        self._progress.holds_back(None)

    def _state(self, claim: _Claim, now: float) -> tuple[bool, Trouble | None]:
        """Whether all its pods have a place, and the lack of room that one complains of."""
        namespace, pods = claim.key.namespace, self._target.pods
        revisions = [self._target.cache.get(api.REVISION, namespace, start.revision) for start in claim.starts]
        if all(revision and is_current(revision) for revision in revisions):
            claim.seen = claim.seen or now
        # Where we see pods, that there is none yet is a sign of a busy target.
        quiet_for = _QUIET_SECONDS * (3 if pods.may_list(namespace) else 1)
        is_quiet = claim.seen is not None and now - claim.seen > quiet_for
        has_place = True
        for start, revision in zip(claim.starts, revisions, strict=True):
            if revision is None:
                has_place = False
            elif not is_ready(revision) or (start.wakes and is_asleep(revision)):
                trouble, pod_state = pods.trouble(revision), pods.of(revision)
                if trouble and trouble.is_lack_of_room:
                    return False, trouble
                has_failed = condition(revision).get("status") == "False"
                has_place &= is_quiet or has_failed or bool(pod_state and pod_state.has_node)
        return has_place, None

    def _update(self, claim: _Claim, has_place: bool, trouble: Trouble | None, now: float, elapsed: float) -> None:
        own = self._namespaces[claim.key.namespace].window
        claim.blocked = trouble
        if trouble:
            window = own if trouble.cause is Cause.QUOTA else self._window
            window.was_short, claim.seen, claim.settled = True, None, None
            window.starting.add(claim)
            if trouble.cause is Cause.QUOTA:
                # It takes nothing from the Services of other namespaces.
                self._window.starting.discard(claim)
            if now < window.expects_room_until():
                claim.waited += elapsed
        elif has_place:
            self._settle(claim, now, has_place)

    def _settle(self, claim: _Claim, now: float, has_place: bool) -> None:
        if claim.settled is None:
            claim.settled = now
            for window in (self._window, self._namespaces[claim.key.namespace].window):
                window.starting.discard(claim)
                if has_place:
                    window.place(claim, now)

    def _read_namespace(self, name: str) -> _Namespace:
        routes = self._target.cache.all(api.ROUTE, name).values()
        has_serving = any(dig(route, "status", "traffic") for route in routes)
        limits = self._limits(name)
        return _Namespace(_Window(self._window.first_wave // 2), has_serving, limits, limits, time.monotonic())

    def _read_again(self, name: str) -> None:
        namespace, began = self._namespaces[name], time.monotonic()
        limits = self._limits(name)
        with self._lock:
            namespace.read_at, namespace.is_due = began, False
            if limits is not None:
                namespace.limits = limits
                namespace.promised = [
                    claim for claim in namespace.promised if claim.settled is None or claim.settled > began
                ]

    def _limits(self, namespace: str) -> list[Limit] | None:
        # Without them, the Revisions' own complaints set the pace.
        limits = read_limits(self._target, namespace)
        return limits and quota.on_pods(limits)


def read_limits(target: Target, namespace: str) -> list[Limit] | None:
    """None where the quotas cannot be listed."""
    try:
        return quota.limits(target.cluster.listing(api.RESOURCE_QUOTA, namespace, patient=False)[0])
    except KnopsError:
        return None


def _never_fits(key: Key, limit: Limit) -> KnopsError:
    return KnopsError(
        f"not started, since its pod needs more than the whole quota {limit.quota} of namespace {key.namespace} "
        f"({limit.text} in use)",
        "Raise the quota, or lower the pod's resources with patches, and run again",
    )


def _claim(key: Key, starts: Sequence[Start]) -> _Claim:
    costs = [(quota.of_pod(start.spec), start.pods) for start in starts]
    each_start = [{resource: amount * pods for resource, amount in cost.items()} for cost, pods in costs]
    return _Claim(key, starts, costs[0][0], quota.total(each_start))
