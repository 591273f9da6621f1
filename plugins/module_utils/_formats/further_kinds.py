# SPDX-License-Identifier: GPL-3.0-or-later
"""Which objects of a file the option include_kinds names. No API server can be asked for a kind's other names."""

from __future__ import annotations

from collections.abc import Iterable

from .._model.objects import Key, Object


def asked_for(key: Key, params: Object | None) -> bool:
    return is_among(key, (params or {}).get("include_kinds") or [])


def is_among(key: Key, words: Iterable[str]) -> bool:
    for word in words:
        name, _dot, group = word.strip().lower().partition(".")
        # Alone, "Service" is the core one, as for kubectl.
        same_group = group == key.group or (not group and key.kind != "Service")
        if same_group and name in (key.kind.lower(), plural(key.kind)):
            return True
    return False


def plural(kind: str) -> str:
    word = kind.lower()
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + "es" if word.endswith(("s", "x", "ch", "sh")) else word + "s"
