# SPDX-License-Identifier: GPL-3.0-or-later
"""Which running pods have read a ConfigMap or a Secret that a run changes."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..._core.lists import some
from ..._core.objects import Key, Object, condition, dig, key_of
from ..._core.problem import Effect, Problem
from ..._kinds import api, handler_of, pods
from ..plan.import_plan import ImportPlan


class Reader(NamedTuple):
    """A Revision, or a copied object with a pod template, whose pods ran before the change."""

    found: Object
    settings: list[Key]

    @property
    def key(self) -> Key:
        return key_of(self.found)


def changed_settings(plan: ImportPlan) -> set[Key]:
    return {
        key
        for key, obj in plan.objects.items()
        if handler_of(key).is_read_by_pods
        and obj.outcome.is_write
        and (obj.found is None or any(not change.field.startswith("metadata") for change in obj.changes))
    }


def readers(plan: ImportPlan, changed: Collection[Key]) -> list[Reader]:
    """A setting that is new counts too: a pod may have started without an optional one."""
    result = []
    for found, pod in _running(plan) if changed else ():
        # The kubelet reads a pull secret each time that it pulls.
        read = pods.references(pod | {"imagePullSecrets": []}, key_of(found).namespace)
        if settings := [use.key for use in read if use.key in changed]:
            result.append(Reader(found, settings))
    return result


def _running(plan: ImportPlan) -> Iterator[tuple[Object, Object]]:
    by_namespace = {key.namespace: parts.namespace_revisions for key, parts in plan.target.services.items()}
    for revisions in by_namespace.values():
        yield from ((obj, obj["spec"]) for _name, obj in sorted(revisions.items()) if has_pods(obj))
    for key, obj in plan.target.objects.items():
        if any(kind.has(key) for kind in api.ROLLING) and has_pods(obj):
            yield obj, obj["spec"]["template"]["spec"]


def has_pods(found: Object) -> bool:
    counts = (dig(found, "status", field) for field in ("actualReplicas", "replicas", "currentNumberScheduled"))
    return any(counts) or condition(found, "Active").get("status") == "True"


def not_restarted(found: list[Reader], check_mode: bool = False) -> list[Problem]:
    if not found:
        return []
    settings = {key for reader in found for key in reader.settings}
    cause = (
        f"The running pods of {some(reader.key for reader in found)} {'would keep' if check_mode else 'keep'} "
        f"the old values of {some(settings)}"
    )
    if check_mode:
        return [Problem("pods-not-restarted", Effect.BY_HAND, cause, "Set restart_pods to restart them")]
    return [
        Problem(
            "pods-not-restarted",
            Effect.BY_HAND,
            cause,
            "Restart them as docs/application.md shows, and set restart_pods next time",
        )
    ]
