# SPDX-License-Identifier: GPL-3.0-or-later
"""The target serves the kind of each object, or the object is one that we can do without."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.objects import Key
from ..._core.problem import Effect, Problem
from ..._kinds import api, handler_of, include_word
from ..objects.plan import ObjectPlan
from ..plan.import_plan import ImportPlan
from ..target.rights import Right, lacking
from ..target.target import Target


def problems(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    homes = {key.namespace for key in plan.services}
    # What a Service's Eventing reaches in another namespace may well be another team's.
    optional = {
        key: _rights(plan, obj)
        for key, obj in plan.objects.items()
        if handler_of(key).optional or (key.namespace not in homes and include_word(obj.wanted))
    }
    missing = set(lacking(target.cluster, set().union(*optional.values())))
    for key, obj in plan.objects.items():
        is_homeless = key.namespace in plan.target.absent_namespaces and not plan.settings.create_namespace
        if key in optional and (is_homeless or not _is_readable(plan, key) or optional[key] & missing):
            cause = f"{key} is left out, as the target does not let us make it"
            yield Problem(
                "optional-object-skipped", Effect.SKIPS, cause, "What refers to it may need it: have it made there", key
            )
        elif key not in plan.target.kinds:
            yield _not_served(obj, target)
        elif is_homeless and key.namespace not in homes:
            cause = f"{key}: the target has no namespace {key.namespace}"
            yield Problem("no-namespace", Effect.FAILS, cause, "Create it, or set create_namespace to true", key)


def _is_readable(plan: ImportPlan, key: Key) -> bool:
    return key in plan.target.kinds and key not in plan.target.unreadable


def _rights(plan: ImportPlan, obj: ObjectPlan) -> set[Right]:
    key = obj.key
    if not obj.outcome.is_write or not _is_readable(plan, key):
        return set()
    rights = {Right(key.namespace, "patch" if obj.found else "create", plan.target.kinds[key])}
    return rights | ({Right("", "create", api.NAMESPACE)} if key.namespace in plan.target.absent_namespaces else set())


def _not_served(obj: ObjectPlan, target: Target) -> Problem:
    key, version, word = obj.key, obj.wanted["apiVersion"], include_word(obj.wanted)
    if target.cluster.find_kind(version, key.kind):
        cause = f"{key}: a {key.kind} is in no namespace, and only namespaced kinds are restored"
        return Problem("kind-not-namespaced", Effect.FAILS, cause, "Leave it out of include_kinds", key)
    way_out = (
        f"Install that, or set include without {word}" if word else "Install that, or set include_kinds without it"
    )
    return Problem("kind-not-served", Effect.FAILS, f"{key}: the target has no {key.kind} in {version}", way_out, key)
