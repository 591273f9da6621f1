# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_diff returned, as lines for a terminal."""

from __future__ import annotations

from .._model.changes import Change
from .._model.objects import Object
from .view import plain, title


def changes_table(result: Object, most: int) -> list[str]:
    changes = result["changes"]
    lines = [_line(change) for change in changes[:most]]
    if unlisted := len(changes[most:]) + (result.get("trimmed") or {}).get("changes", 0):
        lines.append(f"... and {unlisted} more; select fewer Services to see them")
    return [plain(line) for line in lines or [result["summary"]]]


def _line(change: Object) -> str:
    if change["field"] is None:
        return f"{title(change)}: {change['change']}"
    if change["kind"] == "Secret":
        return f"{title(change)}: {change['field']} {change['change']}"
    return f"{title(change)}: {Change(change['field'], change['before'], change['after']).line}"
