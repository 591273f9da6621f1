# SPDX-License-Identifier: GPL-3.0-or-later
"""Which running pods have read a ConfigMap or a Secret that a run changes."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..._core import names
from ..._core.lists import some
from ..._core.objects import Key, Object, annotation, condition, dig, key_of, our_json, template_of, uid
from ..._core.problem import Effect, Problem
from ..._kinds import api, handler_of, pods
from ..drift import metadata
from ..plan.import_plan import ImportPlan

# On a setting: by the UID of each reader, the time after which it must have been restarted.
_RESTART = names.OURS + "restart"


class Reader(NamedTuple):
    """A Revision, or a copied object with a pod template, that was there before the change."""

    found: Object
    settings: list[Key]

    @property
    def key(self) -> Key:
        return key_of(self.found)


def changed_settings(plan: ImportPlan) -> set[Key]:
    return {
        key
        for key, obj in plan.objects.items()
        if handler_of(key).is_read_by_pods and obj.outcome.is_write and obj.changes_content
    }


def readers(plan: ImportPlan, changed: Collection[Key], with_owed: bool) -> list[Reader]:
    """Whether or not they have pods now. with_owed adds those that a run was to restart, and was killed before it did.

    A setting that is new counts too: a pod may have started without an optional one.
    """
    owed = {key: our_json(found, _RESTART, dict) for key, found in plan.target.objects.items() if with_owed}
    owed = {key: note for key, note in owed.items() if note}
    result = []
    for found, pod, restarted_at in _with_pods(plan) if changed or owed else ():
        # The kubelet reads a pull secret each time that it pulls.
        read = [use.key for use in pods.references(pod | {"imagePullSecrets": []}, key_of(found).namespace)]
        is_owed = [key for key in read if restarted_at < str(dig(owed.get(key), uid(found)) or "")]
        if settings := [key for key in read if key in changed or key in is_owed]:
            result.append(Reader(found, settings))
    return result


def with_notes(plan: ImportPlan, found: list[Reader], time: str) -> ImportPlan:
    """Each changed setting says which pods are to be restarted, in the very write that changes it."""
    objects = dict(plan.objects)
    for key in changed_settings(plan):
        if note := {uid(reader.found): time for reader in found if key in reader.settings}:
            manifest = metadata.with_entries(objects[key].manifest, "annotations", {_RESTART: json.dumps(note)})
            objects[key] = replace(objects[key], manifest=manifest)
    return replace(plan, objects=objects)


def _with_pods(plan: ImportPlan) -> Iterator[tuple[Object, Object, str]]:
    """Each object with its pod spec, and the time of the last restart that an import gave it."""
    by_namespace = {key.namespace: parts.namespace_revisions for key, parts in plan.target.services.items()}
    for revisions in by_namespace.values():
        yield from ((obj, obj["spec"], annotation(obj, names.RESTARTED_AT)) for _name, obj in sorted(revisions.items()))
    for key, obj in plan.target.objects.items():
        if any(kind.has(key) for kind in api.ROLLING):
            yield obj, template_of(obj)["spec"], annotation(template_of(obj), names.RESTARTED_AT)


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
