# SPDX-License-Identifier: GPL-3.0-or-later
"""Fetches the metrics of a forwarder's pods."""

from __future__ import annotations

import gzip
import zlib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from ..._backup import earlier_releases
from ..._cluster.client import Cluster
from ..._cluster.errors import ApiError
from ..._cluster.port_forward import PortForward
from ..._cluster.transport import Dropped
from ..._core.objects import Object, key_of, serves, uid
from ..._kinds import api
from ..._restore.checks import direct
from ..._restore.checks.plan import RequestCheck
from . import caddy
from .tally import Metrics

# A reply is cut at 1 MiB.
_METRICS = RequestCheck(0, path="/metrics", headers={"Accept-Encoding": "gzip"})
_GZIP = b"\x1f\x8b"
_WAIT_SECONDS = 10


class Counts:
    """Keeps its port-forwards open until close(), since a watch asks the same pods every few seconds."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        # By the pods' UIDs.
        self._links: dict[str, PortForward] = {}

    def read(self, pods: Iterable[Object]) -> dict[str, Metrics]:
        """Returns the metrics by the pods' UIDs. A pod that is starting or ending may not answer."""
        texts = {uid(pod): self._text(pod) for pod in pods if serves(pod)}
        for pod_uid in self._links.keys() - texts.keys():
            self._links.pop(pod_uid).end()
        return {pod_uid: Metrics(text) for pod_uid, text in texts.items() if text is not None}

    def passed(self, pod: Object) -> Counter[str] | None:
        """Returns the callers' requests since the pod began, by host, or None where it does not say."""
        if (text := self._text(pod)) is None:
            return None
        return earlier_releases.forwarded_requests(pod, text) or Metrics(text).by_host()

    def close(self) -> None:
        while self._links:
            self._links.popitem()[1].end()

    def _text(self, pod: Object) -> str | None:
        with suppress(ApiError, OSError, EOFError, zlib.error):
            status, body = self._fetched(pod)
            if status == 200:
                return (gzip.decompress(body) if body.startswith(_GZIP) else body).decode(errors="replace")
        return None

    def _fetched(self, pod: Object) -> tuple[int, bytes]:
        """A port-forward passes any NetworkPolicy. Where we get none, the API server's proxy is tried."""
        place = key_of(pod).namespace, key_of(pod).name, caddy.METRICS_PORT
        if uid(pod) in self._links:
            with suppress(Dropped):
                return self._through_link(uid(pod))
        with suppress(Dropped):
            self._links[uid(pod)] = self._cluster.port_forward(*place)
            return self._through_link(uid(pod))
        reply = self._cluster.through_proxy(
            *place, "GET", _METRICS.path, _METRICS.headers, wait_seconds=_WAIT_SECONDS, kind=api.POD
        )
        return reply.status, reply.body

    def _through_link(self, pod_uid: str) -> tuple[int, bytes]:
        try:
            return direct.send(self._links[pod_uid], "localhost", _METRICS, _WAIT_SECONDS)
        except Dropped:
            self._links.pop(pod_uid).end()
            raise
