# SPDX-License-Identifier: GPL-3.0-or-later
"""What the pods of Revisions say. One list every few seconds answers for all Services of a namespace."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._cluster.client import Cluster
from ..._cluster.errors import ApiError
from ..._core import names
from ..._core.errors import KnopsError
from ..._core.objects import Object, dig, is_being_deleted, label, uid
from ..._kinds import api
from . import pod_trouble
from .pod_trouble import Cause, Trouble

_REVISION_UID = names.KNATIVE + "revisionUID"
# A Revision that gets Ready within this time causes no list.
FRESH_SECONDS = 2.0


class PodState(NamedTuple):
    """Of the pods of one Revision."""

    has_node: bool
    trouble: Trouble | None
    # When a trouble with this cause was first seen.
    since: float


@dataclass
class _Namespace:
    # By the Revision's UID.
    pod_states: dict[str, PodState] = field(default_factory=dict)
    first_asked: dict[str, float] = field(default_factory=dict)
    next_list: float = 0
    may_list: bool = True
    listing: threading.Lock = field(default_factory=threading.Lock)


class Pods:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._namespaces: dict[str, _Namespace] = {}

    def may_list(self, namespace: str) -> bool:
        """True until a list has been refused."""
        return namespace not in self._namespaces or self._namespaces[namespace].may_list

    def of(self, revision: Object) -> PodState | None:
        """None where no pod of it has been seen."""
        namespace, now = revision["metadata"]["namespace"], time.monotonic()
        known = self._namespaces.setdefault(namespace, _Namespace())
        is_due = now >= max(known.next_list, known.first_asked.setdefault(uid(revision), now) + FRESH_SECONDS)
        # While one thread lists, the others go on with what is known.
        if is_due and known.may_list and known.listing.acquire(blocking=False):
            try:
                self._list(namespace, known)
            finally:
                known.listing.release()
        return known.pod_states.get(uid(revision))

    def trouble(self, revision: Object) -> Trouble | None:
        pod_state = self.of(revision)
        return (pod_state.trouble if pod_state else None) or pod_trouble.of_revision(revision)

    def _list(self, namespace: str, known: _Namespace) -> None:
        began, found = time.monotonic(), dict[str, PodState]()

        def note(pod: Object) -> bool:
            """Pods are large, so none is kept."""
            owner = label(pod, _REVISION_UID)
            if not is_being_deleted(pod) and not (owner in found and found[owner].trouble):
                found[owner] = _pod_state(pod, known.pod_states.get(owner))
            return False

        try:
            self._cluster.listing(api.POD, namespace, selector=_REVISION_UID, keep=note, patient=False)
            known.pod_states = found
        except KnopsError as error:
            # The pods only explain a wait, so the wait goes on without them.
            known.may_list = not (isinstance(error, ApiError) and error.lacks_right)
        # A namespace whose list takes long is asked less often.
        known.next_list = began + max(FRESH_SECONDS, min(5 * (time.monotonic() - began), 15))


def _pod_state(pod: Object, before: PodState | None) -> PodState:
    trouble, has_node = pod_trouble.of_pod(pod), bool(dig(pod, "spec", "nodeName"))
    if not (trouble and before and before.trouble):
        return PodState(has_node, trouble, time.monotonic())
    # Between two pulls, an older kubelet says only that it is backing off.
    if before.trouble.cause is Cause.NO_IMAGE and trouble.cause is Cause.PULL and "ImagePullBackOff" in trouble.text:
        return before
    return PodState(has_node, trouble, before.since if trouble.cause is before.trouble.cause else time.monotonic())
