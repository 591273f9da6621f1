# SPDX-License-Identifier: GPL-3.0-or-later
"""The waits for the objects around the Services."""

from __future__ import annotations

from functools import partial

from ...._core.errors import KnopsError
from ...._core.objects import Key
from ...._kinds import category, handler_of, include_word
from ...._kinds.api import CONFIGURATION, ROUTE
from ...._kinds.route import ALWAYS
from ...._kinds.sink_binding import is_sink_binding
from ...plan.import_plan import ImportPlan
from ...run.context import Run, poll
from ...services.plan import readiness
from .. import readiness as object_readiness
from ..plan import ObjectPlan
from . import injection


def sends_at_once(key: Key) -> bool:
    """Whether the Services that this object needs must serve before it is written, also without the option wait."""
    return category(key) == "eventing"


def comes_before_pods(plan: ImportPlan, key: Key) -> bool:
    """Whether it is a backend, such as a Deployment, that must work before the Services start."""
    obj = plan.objects[key]
    return obj.outcome.is_write and not include_word(obj.wanted) and bool(object_readiness.condition_of(obj.wanted))


def is_awaited(plan: ImportPlan, key: Key) -> bool:
    if is_sink_binding(key):
        return bool(injection.subjects(plan, plan.objects[key]))
    return plan.settings.wait and (handler_of(key).include == ALWAYS or comes_before_pods(plan, key))


def wait(plan: ImportPlan, obj: ObjectPlan, run: Run) -> None:
    """What needs the object starts once this has returned. The last stage waits for all other objects."""
    if not is_awaited(plan, obj.key):
        return
    if is_sink_binding(obj.key):
        injection.wait(plan, obj, run)
    elif comes_before_pods(plan, obj.key):
        _for_backend(plan, obj.key, run)
    else:
        _for_route(plan, obj, run)


def _for_backend(plan: ImportPlan, key: Key, run: Run) -> None:
    def awaited(waited: float) -> str | None:
        found = run.target.cluster.get(plan.target.kinds[key], key.namespace, key.name)
        if found is None or object_readiness.is_ready(found):
            return None
        is_worth_it = waited < min(object_readiness.patience(found), plan.settings.wait_timeout)
        return object_readiness.reason(found) if is_worth_it else None

    poll(run, str(key), awaited)


def _for_route(plan: ImportPlan, obj: ObjectPlan, run: Run) -> None:
    key, cache, seconds = obj.key, run.target.cache, plan.settings.wait_timeout

    def awaited(waited: float) -> str | None:
        route = cache.get(ROUTE, key.namespace, key.name)
        reason = readiness.lone_route(route, partial(cache.get, CONFIGURATION, key.namespace))
        if reason and waited >= seconds:
            raise KnopsError(
                f"{key}: gave up after {seconds} s of waiting for {reason}", "Mend that, or raise wait_timeout"
            )
        return reason

    if obj.outcome.is_write:
        cache.refresh(ROUTE, key.namespace, key.name)
    if awaited(0):
        with cache.following(key.namespace, key.name):
            poll(run, str(key), awaited)
