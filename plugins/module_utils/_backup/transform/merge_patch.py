# SPDX-License-Identifier: GPL-3.0-or-later
"""A merge patch (RFC 7386) that goes into containers and env, so that each Revision keeps its own image and values."""

from __future__ import annotations

from typing import Any

from ..._core.objects import Object, copied


def merged(target: Any, patch: Any, field: str = "") -> Any:
    """Neither argument is changed; the result may share parts with the target."""
    if isinstance(patch, dict):
        result = dict(target) if isinstance(target, dict) else {}
        for key, value in patch.items():
            if value is None:
                result.pop(key, None)
            else:
                result[key] = merged(result.get(key), value, key)
        return result
    if patch and _is_entries(patch) and _is_entries(target or []):
        if field in ("containers", "initContainers"):
            return _containers(target or [], patch)
        if field == "env":
            return _env(target or [], patch)
    return copied(patch)


def _is_entries(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(entry, dict) for entry in value)


def _containers(target: list[Object], patch: list[Object]) -> list[Object]:
    # Knative gives a lone container without a name this one.
    known = [container.get("name", "user-container" if len(target) == 1 else None) for container in target]
    result = list(target)
    for position, entry in enumerate(patch):
        index = position
        if "name" in entry:
            index = known.index(entry["name"]) if entry["name"] in known else len(target)
        if index < len(target):
            result[index] = merged(result[index], entry)
        elif "image" in entry:
            result.append(merged({}, entry))
    return result


def _env(target: list[Object], patch: list[Object]) -> list[Object]:
    """A variable is replaced whole, since value and valueFrom exclude each other; "value: null" removes it."""
    result = list(target)
    for entry in patch:
        new = [] if entry.get("value", "") is None and not entry.get("valueFrom") else [merged({}, entry)]
        places = [index for index, variable in enumerate(result) if variable.get("name") == entry.get("name")]
        # Of two with one name, the last counts.
        index = places[-1] if places else len(result)
        result[index : index + 1] = new
    return result
