# SPDX-License-Identifier: GPL-3.0-or-later
"""Differences in sentences."""

from __future__ import annotations

from .._model.objects import Object
from .view import title

_IN_MESSAGE = 10


def sentence(difference: Object) -> str:
    if difference["field"] == "exists":
        fate = "was made by an import, and the source no longer has it" if difference["found"] else "is missing"
        return f"{title(difference)} {fate}."
    found, expected = (str("nothing" if difference[k] is None else difference[k])[:300] for k in ("found", "expected"))
    return f"{title(difference)}: {difference['field']} is {found.rstrip('.')}; expected {expected}."


def summed_up(found: list[Object]) -> str:
    lines = ["The target differs from the backup:", *map(sentence, found[:_IN_MESSAGE])]
    return "\n".join(lines + ([f"And {len(found) - _IN_MESSAGE} more."] if len(found) > _IN_MESSAGE else []))
