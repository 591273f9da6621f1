# SPDX-License-Identifier: GPL-3.0-or-later
"""What the tool that deployed an object has left on it, so that its next deploy acts at the target as at the source.

"kubectl apply" goes by an annotation, and server-side apply, as in Helm 4, by the managed fields. Of the annotation a
backup keeps only the shape. The values come from the manifest, so that they follow maps and patches, and no Secret's
value rides along.
"""

from __future__ import annotations

import json
from typing import Any

from .._core import names
from .._core.objects import Object, dig, our_json

# What tells the entries of a list apart in a strategic merge patch. The first that an entry has counts.
_MERGE_KEYS = ("mountPath", "containerPort", "port", "ip", "topologyKey", "name")
_CLUSTERS_OWN = ("f:ownerReferences", "f:finalizers")


def record(raw: Object) -> Object:
    """What a backup keeps: the same for the same state, and with no time."""
    found = {
        "lastApplied": _shape(our_json(raw, names.LAST_APPLIED, dict)),
        "managedFields": sorted(filter(None, map(_entry, raw["metadata"].get("managedFields") or [])), key=identity),
    }
    return {field: value for field, value in found.items() if value}


def recorded(manifest: Object) -> Object:
    return dig(manifest, "metadata", names.DEPLOYED_BY) or {}


def without_record(manifest: Object) -> Object:
    meta = {field: value for field, value in manifest["metadata"].items() if field != names.DEPLOYED_BY}
    return manifest | {"metadata": meta}


def identity(entry: Object) -> tuple[str, ...]:
    return tuple(str(entry.get(field)) for field in ("manager", "operation", "apiVersion"))


def _entry(entry: Object) -> Object | None:
    fields, manager = entry.get("fieldsV1"), entry.get("manager")
    if not isinstance(fields, dict) or entry.get("subresource") or str(manager).startswith(names.MANAGER):
        return None
    kept = {field: below for field, below in fields.items() if field not in ("f:status", "f:metadata")}
    meta = fields.get("f:metadata")
    if isinstance(meta, dict) and (meta := {k: below for k, below in meta.items() if k not in _CLUSTERS_OWN}):
        kept["f:metadata"] = meta
    if not kept:
        return None
    named = {field: str(entry.get(field) or "") for field in ("manager", "operation", "apiVersion")}
    return named | {"fieldsType": "FieldsV1", "fieldsV1": kept}


def _shape(value: Any) -> Any:
    """The keys alone, with {} for each value, but for the one that names an entry of a list."""
    if isinstance(value, dict):
        return {key: _shape(item) for key, item in value.items() if item is not None}
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        return {}
    return [_shape(item) | _merge_key(item) for item in value]


def _merge_key(item: Object) -> Object:
    return next(({key: item[key]} for key in _MERGE_KEYS if isinstance(item.get(key), str | int)), {})


def last_applied(manifest: Object, holds_secrets: bool) -> str | None:
    """The annotation as the deploy would have written it at the target."""
    shape = recorded(manifest).get("lastApplied")
    if not isinstance(shape, dict):
        return None
    applied = _filled(shape, without_record(manifest))
    if holds_secrets and "data" in applied:
        applied["data"] = dict.fromkeys(applied["data"], "")
    return json.dumps(applied, sort_keys=True, separators=(",", ":")) + "\n"


def _filled(shape: Any, value: Any) -> Any:
    if isinstance(shape, dict) and isinstance(value, dict):
        return {key: _filled(below, value[key]) for key, below in shape.items() if key in value}
    if not isinstance(shape, list) or not isinstance(value, list):
        return value
    filled = []
    for position, entry in enumerate(shape):
        key = _merge_key(entry) if isinstance(entry, dict) else {}
        named = [item for item in value if isinstance(item, dict) and key.items() <= item.items()]
        filled += [_filled(entry, item) for item in (named[:1] if key else value[position : position + 1])]
    return filled
