# SPDX-License-Identifier: GPL-3.0-or-later
"""Why a Revision's pod does not run, from what the pod says, or the Revision where there is no pod."""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

from ..._core.objects import Object, condition, dig
from ..._core.quantity import quantity

_NO_SUCH_IMAGE = re.compile(
    r"not ?found|manifest unknown|name unknown|does not exist|no such host|unauthorized|denied|forbidden", re.IGNORECASE
)
_NODES_ARE_FULL = re.compile(r"Insufficient |Too many pods|no nodes available")
# Not even without its other pods could any node run this one, as for lack of a GPU.
_NO_NODE_FITS = re.compile(r"preemption: 0/(\d+) nodes are available: \1 Preemption is not helpful")
_REFUSAL = re.compile(r"requested: (\S+), used: \S+, limited: (\S+)")
_STARTING = ("ContainerCreating", "PodInitializing")
_LONGEST_MESSAGE = 400


class Cause(Enum):
    NO_IMAGE = "the image does not exist, or the node may not have it"
    PULL = "a pull has failed, and the next may work"
    QUOTA = "the namespace's quota is used up"
    NODES = "no node has room"
    OTHER = "anything else"


class Trouble(NamedTuple):
    cause: Cause
    text: str

    @property
    def is_lack_of_room(self) -> bool:
        return self.cause in (Cause.QUOTA, Cause.NODES)


def _said(entry: Object) -> str:
    text = ": ".join(filter(None, (entry.get("reason"), entry.get("message"))))
    return " ".join(text.split())[:_LONGEST_MESSAGE].rstrip(".")


def _unscheduled(entry: Object) -> Trouble:
    message = entry.get("message") or ""
    if _NO_NODE_FITS.search(message):
        return Trouble(Cause.OTHER, f"no node can run its pod, however empty: {_said(entry)}")
    cause = Cause.NODES if _NODES_ARE_FULL.search(message) else Cause.OTHER
    return Trouble(cause, f"its pod has no node: {_said(entry)}")


def of_revision(revision: Object | None) -> Trouble | None:
    """What Knative passes on: that the pod was refused, or has no node."""
    resources = condition(revision, "ResourcesAvailable")
    if resources.get("status") != "False":
        return None
    message = resources.get("message") or ""
    if resources.get("reason") == "Unschedulable":
        return _unscheduled(resources)
    if "exceeded quota" in message and not can_never_fit(message):
        return Trouble(Cause.QUOTA, f"its pod waits for room: {message[message.index('exceeded quota') :]}")
    return None


def of_pod(pod: Object) -> Trouble | None:
    scheduled = condition(pod, "PodScheduled")
    if scheduled.get("status") == "False":
        return _unscheduled(scheduled)
    statuses = [*(dig(pod, "status", "initContainerStatuses") or []), *(dig(pod, "status", "containerStatuses") or [])]
    if trouble := next(filter(None, map(_of_container, statuses)), None):
        return trouble
    if statuses and condition(pod).get("status") == "False" and all(dig(s, "state", "running") for s in statuses):
        return Trouble(Cause.OTHER, "its pod runs, but has not passed its readiness probe")
    return None


def _of_container(status: Object) -> Trouble | None:
    name, waiting = status.get("name"), dig(status, "state", "waiting") or {}
    reason = waiting.get("reason")
    if reason in ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"):
        # The image's own name must not be taken for the registry's words.
        words = re.sub(r"\S*/\S*", "", waiting.get("message") or "")
        is_missing = reason in ("InvalidImageName", "ErrImageNeverPull") or _NO_SUCH_IMAGE.search(words)
        # The kubelet quotes that name up to three times, and gives the cause last.
        brief = re.sub(r' "[^"]*/[^"]*"', "", waiting.get("message") or "")
        text = f"its pod cannot pull {status.get('image')}: {_said(waiting | {'message': brief})}"
        return Trouble(Cause.NO_IMAGE if is_missing else Cause.PULL, text)
    ended = dig(status, "state", "terminated") or dig(status, "lastState", "terminated")
    if ended and not status.get("ready") and (ended.get("exitCode") or status.get("restartCount")):
        # Without its message, which is the end of the container's log.
        how = f"exit code {ended.get('exitCode')}, {ended.get('reason')}, restarts: {status.get('restartCount', 0)}"
        return Trouble(Cause.OTHER, f"its container {name} crashes: {how}")
    if reason and reason not in _STARTING:
        return Trouble(Cause.OTHER, f"its container {name} does not start: {_said(waiting)}")
    return None


def can_never_fit(refusal: str) -> bool:
    """Whether the API server's "exceeded quota" is about a pod that even an unused quota has no room for."""
    found = _REFUSAL.search(refusal)
    if not found:
        return False
    requested, limited = (dict(re.findall(r"([^=,]+)=([\w.+-]*\w)", part)) for part in found.groups())
    return any(quantity(amount) > quantity(limited[name]) for name, amount in requested.items() if name in limited)
