# SPDX-License-Identifier: GPL-3.0-or-later
"""How two values differ, field by field."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from .objects import Object, dig

# In place of a Secret's value.
HIDDEN = "(hidden)"
_LONGEST_VALUE = 200


class Change(NamedTuple):
    field: str
    old: Any
    new: Any

    @property
    def line(self) -> str:
        return f"{self.field}: {_shown(self.old)} -> {_shown(self.new)}"

    def hidden(self) -> Change:
        return Change(self.field, None if self.old is None else HIDDEN, None if self.new is None else HIDDEN)


class Difference(NamedTuple):
    """One way in which an object of the target is not as it should be. kn_verify returns these."""

    kind: str
    name: str
    field: str
    expected: object
    found: object

    @classmethod
    def of(cls, kind: str, name: str, change: Change) -> Difference:
        return cls(kind, name, change.field, change.new, change.old)


def _shown(value: object) -> str:
    text = "(none)" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."


def changes(old: Any, new: Any, path: str) -> Iterator[Change]:
    """Field by field. Entries of a list are told by their names, where they have some."""
    if old == new:
        return
    if isinstance(old or {}, dict) and isinstance(new or {}, dict) and (old or new):
        for key in dict.fromkeys([*(old or {}), *(new or {})]):
            step = f".{key}" if key.isidentifier() else f"[{key}]"
            yield from changes(dig(old, key), dig(new, key), (path + step).lstrip("."))
    elif (before := _by_name(old)) and (after := _by_name(new)) and before != after:
        for name in dict.fromkeys([*before, *after]):
            if name in before and name in after:
                yield from changes(before[name], after[name], f"{path}[{name}]")
            else:
                yield Change(f"{path}[{name}]", before.get(name), after.get(name))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from changes(*pair, f"{path}[{index}]")
    else:
        yield Change(path, old, new)


def _by_name(value: Any) -> Object:
    if not isinstance(value, list) or not all(isinstance(dig(entry, "name"), str) for entry in value):
        return {}
    named = {entry["name"]: entry for entry in value}
    return named if len(named) == len(value) else {}


def is_within(part: Any, whole: Any) -> bool:
    """Whether whole is part with more fields."""
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(is_within(value, whole[key]) if key in whole else not value for key, value in part.items())
    if isinstance(part, list) and isinstance(whole, list):
        return len(part) == len(whole) and all(map(is_within, part, whole))
    return bool(part == whole)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
