# SPDX-License-Identifier: GPL-3.0-or-later
"""Differences in sentences."""

from __future__ import annotations

from .._core.lists import shortened
from .._core.objects import Object
from .view import title

_IN_MESSAGE = 10


def sentence(difference: Object) -> str:
    if difference["field"] == "exists":
        fate = "was made by an import, and the source no longer has it" if difference["found"] else "is missing"
        return f"{title(difference)} {fate}."
    found, expected = (str("nothing" if difference[k] is None else difference[k])[:300] for k in ("found", "expected"))
    return f"{title(difference)}: {difference['field']} is {found.rstrip('.')}, expected {expected}."


def summed_up(found: list[Object]) -> str:
    lines = shortened(list(map(sentence, found)), _IN_MESSAGE, "And {} more.")
    return "\n".join(["The target differs from its source:", *lines])
