# SPDX-License-Identifier: GPL-3.0-or-later
"""Send checks to the target: to one Revision through the API server, or to a Service's URL at the ingress."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from ..._cluster.client import Cluster
from ..._cluster.errors import ApiError
from ..._cluster.port_forward import PortForward
from ..._cluster.transport import Dropped
from ..._core import names
from ..._core.errors import KnopsError
from ..._core.objects import Key, Object, dig, key_of, serves
from ..._kinds import api
from ..services.plan.starts import is_asleep
from ..target.rights import Right, lacking
from ..target.target import Target
from . import direct
from .plan import Ingress, RequestCheck

# A pod that has only just got Ready, or a Route that has, may take this long to answer.
WARM_UP_SECONDS = 15.0
WAKE_SECONDS = 180.0
_ANSWER_SECONDS = 30.0
_PAUSE_SECONDS = 0.5
# What a proxy on the way answers while the application is not there yet.
_NOT_THERE_YET = (502, 503, 504)
_SYSTEM, _ACTIVATOR, _PORT = "knative-serving", "activator-service", 80
# The authorizer has no verb for OPTIONS, so only a role with all verbs allows it.
_VERBS = {"GET": "get", "HEAD": "get", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}

# Only the proxy reaches the activator, so a check that logs in sends this first.
_WAKE_UP = RequestCheck(0, method="HEAD")

# Called with what is awaited before each request. It raises to end the wait.
Waiting = Callable[[str], None]


class FailedCheck(NamedTuple):
    check: RequestCheck
    found: str


class NotAsked(NamedTuple):
    why: str


class _Attempt(NamedTuple):
    # None where the check has passed.
    fault: FailedCheck | NotAsked | None
    # For how long after the first attempt another is worth making.
    patience: float = 0


def rights(cluster: Cluster, chosen: Mapping[Key, Iterable[RequestCheck]]) -> set[Right]:
    """A port-forward serves every check. Without the right to it, the proxy serves those that do not log in."""
    needed: set[Right] = set()
    forwarding = {name for name in {key.namespace for key in chosen} if not lacking(cluster, _to_forward(name))}
    for key, checks in chosen.items():
        for check in checks if key.namespace not in forwarding else ():
            needed |= _to_forward(key.namespace) if check.logs_in else _to_proxy(key.namespace, check)
    return needed


def _to_proxy(namespace: str, check: RequestCheck) -> set[Right]:
    return {Right(namespace, _VERBS.get(check.method, "*"), api.CORE_SERVICE, "proxy")}


def _to_forward(namespace: str) -> set[Right]:
    # A WebSocket starts with GET, and Kubernetes 1.35 and later ask for create too.
    return {
        Right(namespace, "list", api.POD),
        *(Right(namespace, v, api.POD, "portforward") for v in ("get", "create")),
    }


def _ready_port(pods: list[Object]) -> tuple[str, int] | None:
    """A pod that serves, and the port at which its queue-proxy takes requests."""
    for pod in pods:
        ports = [port for container in dig(pod, "spec", "containers") or [] for port in container.get("ports") or []]
        number = next((port["containerPort"] for port in ports if port.get("name") == "queue-port"), None)
        if number and serves(pod):
            return key_of(pod).name, number
    return None


class Requests:
    def __init__(self, target: Target, wakes: bool, pods_of: Callable[[str, str], list[Object]] | None = None) -> None:
        """wakes says whether a check may start a pod for a Revision that has none.

        pods_of(namespace, revision) is for a caller that lists those pods anyway.
        """
        self._target, self._wakes, self._pods_of = target, wakes, pods_of or self._list_pods
        self._may_forward = functools.cache(lambda namespace: not lacking(target.cluster, _to_forward(namespace)))

    @functools.cached_property
    def may_wake(self) -> bool:
        right = Right(_SYSTEM, "get", api.CORE_SERVICE, "proxy", f"{_ACTIVATOR}:{_PORT}")
        return self._wakes and not lacking(self._target.cluster, [right])

    def to_revision(
        self, namespace: str, name: str, host: str, checks: Sequence[RequestCheck], waiting: Waiting
    ) -> FailedCheck | NotAsked | None:
        """The first check that does not pass."""
        send = functools.partial(self._try_revision, namespace, name, host)
        return _first_fault(checks, send, f"Revision {name}", waiting)

    def to_url(
        self, at: Ingress, url: str, checks: Sequence[RequestCheck], waiting: Waiting
    ) -> FailedCheck | NotAsked | None:
        return _first_fault(checks, functools.partial(_try_ingress, at, url), url, waiting)

    def _try_revision(self, namespace: str, name: str, host: str, check: RequestCheck, waited: float) -> _Attempt:
        if attempt := self._to_pod(namespace, name, host, check):
            return attempt
        revision = self._target.cache.refresh(api.REVISION, namespace, name)
        if not is_asleep(revision) and waited < WARM_UP_SECONDS:
            return _Attempt(NotAsked("it has no pod"), WAKE_SECONDS)
        if not self._wakes:
            return _Attempt(NotAsked("it has no pod, and start_pods is false"))
        # The activator holds a request until the Revision that it names has a pod, as it does for the ingress.
        steering = {"Knative-Serving-Namespace": namespace, "Knative-Serving-Revision": name}
        sent = _WAKE_UP if check.logs_in else check
        attempt = self._through_proxy(_SYSTEM, _ACTIVATOR, sent, steering) if self.may_wake else None
        if attempt is None:
            return _Attempt(NotAsked(f"it has no pod, and we cannot wake it through {_SYSTEM}/{_ACTIVATOR}"))
        if check.logs_in:
            return _Attempt(NotAsked("it has no pod"), WAKE_SECONDS)
        if isinstance(attempt.fault, FailedCheck) and attempt.patience:
            trouble = self._target.pods.trouble(revision) if revision else None
            found = attempt.fault.found + (f", and {trouble.text}" if trouble else "")
            return _Attempt(FailedCheck(check, found), WAKE_SECONDS)
        return attempt

    def _to_pod(self, namespace: str, name: str, host: str, check: RequestCheck) -> _Attempt | None:
        """None where the Revision has no pod."""
        cluster, closed = self._target.cluster, None
        if self._may_forward(namespace):
            found = _ready_port(self._pods_of(namespace, name))
            try:
                if found:
                    return _by_port_forward(cluster.port_forward(namespace, *found), host, check)
            except Dropped as error:
                closed = _Attempt(FailedCheck(check, f"no port-forward to its pod ({error})"), WARM_UP_SECONDS)
            if check.logs_in or lacking(cluster, _to_proxy(namespace, check)):
                return closed
        return self._through_proxy(namespace, names.child_name(name, "-private"), check, {})

    def _list_pods(self, namespace: str, revision: str) -> list[Object]:
        return self._target.cluster.listing(api.POD, namespace, selector=f"{names.REVISION}={revision}")[0]

    def _through_proxy(
        self, namespace: str, service: str, check: RequestCheck, steering: dict[str, str]
    ) -> _Attempt | None:
        """None where there is nothing behind that core Service."""
        wait = WAKE_SECONDS if steering and not check.may_repeat else _ANSWER_SECONDS
        headers = {**check.headers, **steering}
        try:
            reply = self._target.cluster.through_proxy(
                namespace, service, _PORT, check.method, check.path, headers, body=check.body, wait_seconds=wait
            )
        except ApiError as error:
            # Not its text: an application's own refusal may look like the API server's.
            found = f"status {error.status}" if error.status else f"no answer within {wait:.0f} s"
            return _Attempt(FailedCheck(check, found), WARM_UP_SECONDS if check.may_repeat else 0)
        if not reply.from_api_server:
            return _judged(check, reply.status, reply.body, _NOT_THERE_YET)
        if reply.status == 404 or b"no endpoints available" in reply.body or (steering and reply.status == 403):
            return None
        if reply.status == 403:
            raise KnopsError(
                f"{self._target.cluster.title} refuses to pass {check.title} on to {namespace}/{service}",
                "Ask for the right to services/proxy, as docs/checks.md says",
            )
        found = f"status {reply.status} from the API server, which cannot reach the pod, as behind a NetworkPolicy"
        return _Attempt(FailedCheck(check, found), WARM_UP_SECONDS if check.may_repeat else 0)


def _by_port_forward(link: PortForward, host: str, check: RequestCheck) -> _Attempt:
    try:
        return _judged(check, *direct.send(link, host, check, _ANSWER_SECONDS), _NOT_THERE_YET)
    except Dropped as error:
        return _Attempt(FailedCheck(check, f"no answer ({error})"), WARM_UP_SECONDS if check.may_repeat else 0)
    finally:
        link.end()


def _try_ingress(at: Ingress, url: str, check: RequestCheck, _waited: float) -> _Attempt:
    parts = urlsplit(url)
    host, tls = parts.hostname or "", (at.scheme or parts.scheme) == "https"
    try:
        # The request may have to wake the Service.
        wait = _ANSWER_SECONDS if check.may_repeat else WAKE_SECONDS
        status, body = direct.to_ingress((at.host, at.port), host, tls, check, wait)
    except Dropped as error:
        patience = WARM_UP_SECONDS if not error.connected else WAKE_SECONDS if check.may_repeat else 0
        is_slow = "timed out" in str(error)
        return _Attempt(
            FailedCheck(check, f"no answer ({error})"), patience if is_slow else min(patience, WARM_UP_SECONDS)
        )
    if status == 404 and host.split(".")[2:3] == ["svc"]:
        return _Attempt(NotAsked(f"it is cluster-local, and the ingress {at} does not serve it"))
    return _judged(check, status, body, (404, *_NOT_THERE_YET))


def _judged(check: RequestCheck, status: int, body: bytes, passing: Sequence[int]) -> _Attempt:
    if not (found := check.fault(status, body)):
        return _Attempt(None)
    return _Attempt(FailedCheck(check, found), WARM_UP_SECONDS if check.may_repeat and status in passing else 0)


def _first_fault(
    checks: Sequence[RequestCheck], send: Callable[[RequestCheck, float], _Attempt], whom: str, waiting: Waiting
) -> FailedCheck | NotAsked | None:
    for check in checks:
        began = time.monotonic()
        while True:
            waiting(f"{whom} to answer {check.title}")
            attempt = send(check, time.monotonic() - began)
            if attempt.fault is None:
                break
            if time.monotonic() - began >= attempt.patience:
                return attempt.fault
            time.sleep(_PAUSE_SECONDS)
    return None
