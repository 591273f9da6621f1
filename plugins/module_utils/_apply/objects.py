# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes to the objects around the Services, and the wait for a Route that no Service owns."""

from __future__ import annotations

import threading
import time
from functools import partial

from .._cluster.errors import ApiError
from .._cluster.kinds import CONFIGURATION, ROUTE
from .._errors import KnopsError
from .._plan import describe, objects, readiness
from .._plan.objects import ObjectPlan
from .._preflight import surroundings
from .._preflight.preflight import Preflight
from .._progress import Progress

_ATTEMPTS = 3


def write(preflight: Preflight, plan: ObjectPlan) -> None:
    key, target = plan.key, preflight.target
    try:
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                if plan.outcome != "unchanged":
                    surroundings.send(target, plan)
                return
            except ApiError as error:
                # Our own write may have arrived, or a controller's: a namespace gets a ServiceAccount by itself.
                if not attempts_left or not (error.reason == "AlreadyExists" or error.status in (404, 422)):
                    raise
            found = target.cluster.get(target.kinds[key], key.namespace, key.name)
            wanted = surroundings.following(preflight.backed_up[key], preflight.renames)
            plan = objects.plan_object(wanted, found, preflight.settings)
    except KnopsError as error:
        raise KnopsError(surroundings.without_values(str(error), plan)) from None


def await_route(preflight: Preflight, plan: ObjectPlan, progress: Progress, stop: threading.Event) -> None:
    key, mirror, seconds = plan.key, preflight.target.mirror, preflight.settings.wait_timeout
    deadline = time.monotonic() + seconds

    def awaited() -> str:
        route = mirror.get(ROUTE, key.namespace, key.name)
        return readiness.lone_route(route, partial(mirror.get, CONFIGURATION, key.namespace))

    if plan.outcome != "unchanged":
        mirror.refresh(ROUTE, key.namespace, key.name)
    if not awaited():
        return
    with mirror.following(key.namespace, key.name) as bell:
        while (reason := awaited()) and not stop.is_set() and time.monotonic() < deadline:
            progress.awaits(str(key), reason)
            bell.wait(0.5)
            bell.clear()
    progress.awaits(str(key), "")
    if reason and not stop.is_set():
        raise KnopsError(f"{key}: gave up after {seconds} s of waiting for {reason}. Mend that, or raise wait_timeout.")


def close(preflight: Preflight, plan: ObjectPlan) -> None:
    changes = [describe.line(change) for change in plan.changes] if plan.found else [f"create {plan.key.kind}"]
    preflight.ledger.close_object(plan.key, plan.outcome, changes=changes)
