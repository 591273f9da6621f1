# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_diff returned, as lines for a terminal."""

from __future__ import annotations

from .._core.changes import HIDDEN, Change
from .._core.lists import shortened
from .._core.objects import Object
from .view import plain, title


def changes_table(result: Object, most: int) -> list[str]:
    note, trimmed = "... and {} more; select fewer Services to see them", result.get("trimmed") or {}
    lines = shortened(list(map(_line, result["changes"])), most, note, trimmed.get("changes", 0))
    return [plain(line) for line in lines or [result["summary"]]]


def _line(change: Object) -> str:
    if change["field"] is None:
        return f"{title(change)}: {change['change']}"
    if HIDDEN in (change["before"], change["after"]):
        return f"{title(change)}: {change['field']} {change['change']}"
    return f"{title(change)}: {Change(change['field'], change['before'], change['after']).line}"
