# SPDX-License-Identifier: GPL-3.0-or-later
"""The short table that closes a playbook."""

from __future__ import annotations

from .._model.objects import Object
from .._model.traffic import split
from .changes import changes_table
from .view import PREVIEW, counts, plain, title, worst_first

HEADER = ("SERVICE", "OUTCOME", "REVISIONS", "TRAFFIC", "URL")
MOST_NOTES = 20


def table(result: Object, most: int = 50, check_mode: bool = False) -> list[str]:
    """Lines for a terminal: the Services, worst first, then the reasons, then the counts."""
    if "changes" in result:
        return changes_table(result, most)
    services = worst_first(result.get("services"))
    lines = _aligned([HEADER, *map(_row, services[:most])]) if services else []
    unlisted = len(services[most:]) + (result.get("trimmed") or {}).get("services", 0)
    if unlisted:
        lines.append(f"... and {unlisted} more; a report lists them all")
    notes = _notes(result, services)
    lines += notes[:MOST_NOTES]
    if notes[MOST_NOTES:]:
        lines.append(f"... and {len(notes) - MOST_NOTES} more; a report lists them all")
    lines.append(counts(result))
    if check_mode and "matches" not in result:
        lines.append(PREVIEW)
    return [plain(line) for line in lines if line]


def _row(service: Object) -> tuple[str, ...]:
    revisions = len(service.get("revisions") or []) or ""
    cells = (title(service), service.get("outcome"), revisions, split(service.get("traffic")), service.get("url"))
    return tuple(plain(cell) or "-" for cell in cells)


def _aligned(rows: list[tuple[str, ...]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _notes(result: Object, services: list[Object]) -> list[str]:
    notes = [
        _reason(entry)
        for entry in [*services, *(result.get("objects") or [])]
        if entry.get("message") and entry.get("outcome") in ("failed", "skipped")
    ]
    notes += map(_difference, result.get("differences") or [])
    if result.get("failed") and not notes:
        return str(result.get("msg") or "Failed.").splitlines()
    return notes


def _difference(entry: Object) -> str:
    if entry.get("field") == "exists":
        return f"{title(entry)} is missing"
    found, expected = ("nothing" if entry.get(key) is None else str(entry[key])[:300] for key in ("found", "expected"))
    return f"{title(entry)}: {entry.get('field')} is {found}, expected {expected}"


def _reason(entry: Object) -> str:
    message: str = entry["message"]
    return message if message.startswith(title(entry)) else f"{title(entry)}: {message}"
