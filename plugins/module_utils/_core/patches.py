# SPDX-License-Identifier: GPL-3.0-or-later
"""Guarded JSON patches. A resource version as guard would fail on each of Knative's status updates."""

from __future__ import annotations

from . import names
from .objects import Object

_MAPS = ("labels", "annotations")


def draft(obj: Object) -> Object:
    """A copy to edit: set keys in its labels and annotations, and replace any other field whole."""
    meta = obj["metadata"]
    copy = {**obj, "metadata": meta | {section: dict(meta.get(section) or {}) for section in _MAPS}}
    return copy | ({"spec": dict(obj["spec"])} if "spec" in obj else {})


def between(seen: Object, wanted: Object) -> list[Object]:
    """A patch that fails if the object, its spec, its owners or its hold are no longer as seen."""
    before, after = seen["metadata"], wanted["metadata"]
    changes: list[Object] = []
    for section in _MAPS:
        if before.get(section):
            changes += _keys(before[section], after.get(section) or {}, f"/metadata/{section}")
        elif after.get(section):
            changes.append({"op": "add", "path": f"/metadata/{section}", "value": after[section]})
    changes += _keys(_lists(seen), _lists(wanted), "/metadata")
    changes += _keys(_content(seen), _content(wanted), "")
    if not changes:
        return []
    guards = {field: before.get(field) for field in ("uid", "generation", "ownerReferences", "deletionTimestamp")}
    if "generation" not in before:
        # ConfigMaps and Secrets count no generations, and have no status either.
        guards["resourceVersion"] = before.get("resourceVersion")
    if before.get("annotations"):
        guards[f"annotations/{_escaped(names.HOLD)}"] = before["annotations"].get(names.HOLD)
    return [*({"op": "test", "path": f"/metadata/{path}", "value": value} for path, value in guards.items()), *changes]


def _lists(obj: Object) -> Object:
    return {field: obj["metadata"].get(field) or None for field in ("ownerReferences", "managedFields")}


def _content(obj: Object) -> Object:
    return {field: value for field, value in obj.items() if field not in ("metadata", "status")}


def _keys(before: Object, after: Object, path: str) -> list[Object]:
    return [
        {"op": "remove", "path": f"{path}/{_escaped(key)}"}
        if after.get(key) is None
        else {"op": "add", "path": f"{path}/{_escaped(key)}", "value": after[key]}
        for key in dict.fromkeys([*before, *after])
        if before.get(key) != after.get(key)
    ]


def _escaped(key: str) -> str:
    return key.replace("~", "~0").replace("/", "~1")
