# SPDX-License-Identifier: GPL-3.0-or-later
"""JSON Patch (RFC 6902). As in kustomize, "add" makes the maps on its way."""

from __future__ import annotations

import re
from typing import Any

from ..._core.objects import Object, copied

_NEEDS = {"add": "value", "replace": "value", "test": "value", "move": "from", "copy": "from", "remove": "path"}


class Failed(Exception):
    """Why an operation does not apply. It never holds a value."""


def problem(operation: Any) -> str | None:
    if not isinstance(operation, dict) or str(operation.get("op")) not in _NEEDS:
        return f"needs op, one of {', '.join(sorted(_NEEDS))}"
    if _NEEDS[operation["op"]] not in operation:
        return f"needs {_NEEDS[operation['op']]}"
    if not all(isinstance(p, str) and p[:1] == "/" for p in (operation.get("path"), operation.get("from", "/"))):
        return 'needs a path that starts with "/", such as /metadata/labels/tier'
    return None


def steps(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def apply(document: Object, op: str, path: list[str], source: list[str], value: Any) -> None:
    if op in ("move", "copy"):
        value = find(document, source)
        if op == "move":
            if path[: len(source)] == source and path != source:
                raise Failed("a value cannot move into itself")
            apply(document, "remove", source, [], None)
    elif op == "test":
        if find(document, path) != value:
            raise Failed("the test does not hold")
        return
    elif op != "add":
        find(document, path)
        parent = find(document, path[:-1])
        del parent[int(path[-1]) if isinstance(parent, list) else path[-1]]
    if op != "remove":
        _add(document, path, copied(value))


def find(value: Any, path: list[str]) -> Any:
    for depth, step in enumerate(path, 1):
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif isinstance(value, list) and _is_index(step) and int(step) < len(value):
            value = value[int(step)]
        else:
            raise Failed(f"there is no /{'/'.join(path[:depth])}")
    return value


def _is_index(step: str) -> bool:
    return bool(re.fullmatch(r"0|[1-9][0-9]{0,8}", step))


def _add(document: Object, path: list[str], value: Any) -> None:
    parent: Any = document
    for depth, step in enumerate(path[:-1], 1):
        if isinstance(parent, dict):
            parent.setdefault(step, [] if path[depth] == "-" or _is_index(path[depth]) else {})
        parent = find(document, path[:depth])
    last = path[-1]
    if isinstance(parent, dict):
        parent[last] = value
    elif isinstance(parent, list) and (last == "-" or (_is_index(last) and int(last) <= len(parent))):
        parent.insert(len(parent) if last == "-" else int(last), value)
    else:
        raise Failed(f"there is no place /{'/'.join(path)}")


def counterpart(path: list[str], model: Any, other: Any, inserting: bool) -> list[str] | None:
    """The path in other that means what this one means in model, or None where other has no such entry.

    The third variable of a template need not be the third of an older Revision, so entries are found by name.
    """
    result = []
    for depth, step in enumerate(path):
        own = step
        if isinstance(model, list) and isinstance(other, list) and _is_index(step):
            name = _name(model[int(step)]) if int(step) < len(model) else None
            known = [_name(entry) for entry in other]
            if inserting and depth == len(path) - 1:
                own = str(min(int(step), len(other)))
            elif name is not None and name in known:
                own = str(known.index(name))
            elif name is not None and not (path[depth - 1] == "containers" and len(model) == len(other) == 1):
                return None
        elif isinstance(model, list) and other is None and not (inserting and depth == len(path) - 1):
            return None
        elif isinstance(model, list) and other is None:
            own = "-"
        result.append(own)
        model, other = _child(model, step), _child(other, own)
    return result


def _name(entry: Any) -> Any:
    return entry.get("name") if isinstance(entry, dict) else None


def _child(value: Any, step: str) -> Any:
    try:
        return find(value, [step])
    except Failed:
        return None
