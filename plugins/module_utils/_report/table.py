# SPDX-License-Identifier: GPL-3.0-or-later
"""The short table that closes a playbook."""

from __future__ import annotations

from .._bundle.model import Object
from .view import counts, is_bad, plain, split, title, worst_first

HEADER = ("SERVICE", "OUTCOME", "REVISIONS", "TRAFFIC", "URL")
MOST_NOTES = 20


def table(result: Object, most: int = 50) -> list[str]:
    """Lines for a terminal: the Services, worst first, then the reasons, then the counts."""
    services = worst_first(result.get("services"))
    lines = _aligned([HEADER, *map(_row, services[:most])]) if services else []
    unlisted = len(services[most:]) + (result.get("trimmed") or {}).get("services", 0)
    if unlisted:
        lines.append(f"... and {unlisted} more; a report lists them all")
    notes = _notes(result, services)
    lines += notes[:MOST_NOTES]
    if notes[MOST_NOTES:]:
        lines.append(f"... and {len(notes) - MOST_NOTES} more; a report lists them all")
    return [plain(line) for line in [*lines, counts(result)] if line]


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
        if entry.get("message") and (is_bad(entry) or entry.get("outcome") == "skipped")
    ]
    notes += [
        f"{title(d)}: {d.get('field')} is {d.get('found')}, expected {d.get('expected')}"
        for d in result.get("differences") or []
    ]
    if result.get("failed") and not notes:
        return str(result.get("msg") or "Failed.").splitlines()
    return notes


def _reason(entry: Object) -> str:
    message: str = entry["message"]
    return message if message.startswith(title(entry)) else f"{title(entry)}: {message}"
