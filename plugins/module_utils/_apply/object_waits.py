# SPDX-License-Identifier: GPL-3.0-or-later
"""The waits for the objects around the Services."""

from __future__ import annotations

import time
from functools import partial

from .._bundle import uses
from .._cluster.kinds import CONFIGURATION, ROUTE
from .._errors import KnopsError
from .._model.objects import Key
from .._plan import readiness
from .._plan.import_plan import ImportPlan
from .._plan.object_plan import ObjectPlan
from .run import Run


def sends_at_once(key: Key) -> bool:
    """Whether the Services that this object needs must serve before it is written, also without the option wait."""
    return uses.category(key) == "eventing"


def is_awaited(plan: ImportPlan, key: Key) -> bool:
    return plan.settings.wait and key.kind == "Route"


def wait(plan: ImportPlan, obj: ObjectPlan, run: Run) -> None:
    """What needs the object starts once this has returned."""
    if not is_awaited(plan, obj.key):
        return
    key, cache, seconds = obj.key, run.target.cache, plan.settings.wait_timeout
    deadline = time.monotonic() + seconds

    def awaited() -> str | None:
        route = cache.get(ROUTE, key.namespace, key.name)
        return readiness.lone_route(route, partial(cache.get, CONFIGURATION, key.namespace))

    if obj.outcome.is_write:
        cache.refresh(ROUTE, key.namespace, key.name)
    if not awaited():
        return
    with cache.following(key.namespace, key.name) as changed:
        while (reason := awaited()) and not run.stop.is_set() and time.monotonic() < deadline:
            run.progress.awaits(str(key), reason)
            changed.wait(0.5)
            changed.clear()
    run.progress.awaits(str(key), "")
    if reason and not run.stop.is_set():
        raise KnopsError(
            f"{key}: gave up after {seconds} s of waiting for {reason}", "Mend that, or raise wait_timeout"
        )
