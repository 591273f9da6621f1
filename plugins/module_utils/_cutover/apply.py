# SPDX-License-Identifier: GPL-3.0-or-later
"""The write and the wait that a shift and a switch share."""

from __future__ import annotations

import time
from collections.abc import Callable

from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._core import patches
from .._core.errors import KnopsError
from .._core.objects import Key, Object
from .._core.progress import Progress
from .._kinds.api import Kind

_ATTEMPTS = 4


def edit(cluster: Cluster, kind: Kind, key: Key, change: Callable[[Object], Object]) -> Object:
    """Change the object as it is now, so that a deploy in the meantime is kept."""
    attempt = 0
    while found := cluster.get(kind, key.namespace, key.name):
        operations, attempt = patches.between(found, change(found)), attempt + 1
        try:
            return cluster.patch(kind, key.namespace, key.name, operations) if operations else found
        except ApiError as error:
            if error.status != 422 or attempt == _ATTEMPTS:
                raise
    raise KnopsError("it has been deleted meanwhile")


def wait(key: Key, awaited: Callable[[], str | None], seconds: int, progress: Progress, pause: float = 0.25) -> None:
    deadline = time.monotonic() + seconds
    try:
        while reason := awaited():
            if time.monotonic() > deadline:
                raise KnopsError(
                    f"gave up after {seconds} s of waiting for {reason}", "Mend that, or raise wait_timeout"
                )
            progress.awaits(key.title, reason)
            time.sleep(pause)
    finally:
        progress.awaits(key.title, None)
