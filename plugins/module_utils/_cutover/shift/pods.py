# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the pods of forwarders. A list costs the API server all pods of a namespace, so its Services share one."""

from __future__ import annotations

import threading
import time

from ..._cluster.client import Cluster
from ..._core import names
from ..._core.objects import Object, dig, label
from ..._kinds import api

FRESH_SECONDS = 2.0


class ForwarderPods:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        # By namespace: when its list came, and the pods.
        self._lists: dict[str, tuple[float, list[Object]]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def of(self, namespace: str, forwarder: str, max_age: float = FRESH_SECONDS) -> list[Object]:
        """Returns its pods, from a list that is at most max_age seconds old."""
        oldest = time.monotonic() - max_age
        with self._locks.setdefault(namespace, threading.Lock()):
            if namespace not in self._lists or self._lists[namespace][0] < oldest:
                pods, _version = self._cluster.listing(api.POD, namespace, selector=names.FORWARDER)
                self._lists[namespace] = time.monotonic(), pods
            return named(forwarder, self._lists[namespace][1])


def named(forwarder: str, pods: list[Object]) -> list[Object]:
    return [pod for pod in pods if label(pod, names.REVISION) == forwarder]


def has_crashed(pod: Object) -> bool:
    statuses = dig(pod, "status", "containerStatuses") or []
    return any(status.get("restartCount") and not status.get("ready") for status in statuses)
