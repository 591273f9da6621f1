# SPDX-License-Identifier: GPL-3.0-or-later
"""Change one field of a spec for a time. An annotation notes the field's own value, and which tools had set it."""

from __future__ import annotations

import json
from typing import Any

from . import names, patches
from .objects import Object, dig, our_json

_OF_A_MANAGER = ("manager", "operation", "apiVersion")


def changed(obj: Object, annotation: str, field: str, value: Any, own: Any, **facts: Any) -> Object:
    managers = [
        {key: entry[key] for key in (*_OF_A_MANAGER, "time") if key in entry}
        for entry in _of_others(obj)
        if dig(entry, "fieldsV1", "f:spec", f"f:{field}") is not None
    ]
    note = {"own": own, "managers": managers or our_json(obj, annotation, dict).get("managers") or [], **facts}
    result = patches.draft(obj)
    result["spec"][field] = value
    result["metadata"]["annotations"][annotation] = json.dumps(note, sort_keys=True)
    return result


def handed_back(obj: Object, annotation: str, field: str) -> Object:
    """Without the note, and with the field its former managers' again, so that their next deploy meets no conflict.

    The API server gives a field to whoever changes it, so this takes a write of its own, after that of the value.
    """
    entries = {_identity(entry): entry for entry in _of_others(obj)}
    for manager in our_json(obj, annotation, dict).get("managers") or []:
        entry = entries.get(_identity(manager)) or manager | {"fieldsType": "FieldsV1"}
        fields = entry.get("fieldsV1") or {}
        spec: Object = {f"f:{field}": {}} | (fields.get("f:spec") or {})
        entries[_identity(manager)] = entry | {"fieldsV1": fields | {"f:spec": spec}}
    result = patches.draft(obj)
    result["metadata"]["annotations"].pop(annotation, None)
    result["metadata"]["managedFields"] = list(entries.values())
    return result


def untraced(obj: Object) -> Object:
    """Without our own entry in the managed fields, which an import would take for one that it has left unfinished."""
    return obj | {"metadata": obj["metadata"] | {"managedFields": _of_others(obj)}}


def _of_others(obj: Object) -> list[Object]:
    return [entry for entry in obj["metadata"].get("managedFields") or [] if entry.get("manager") != names.MANAGER]


def _identity(entry: Object) -> tuple[str, ...]:
    return tuple(str(entry.get(key)) for key in _OF_A_MANAGER)
