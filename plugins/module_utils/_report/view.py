# SPDX-License-Identifier: GPL-3.0-or-later
"""What every rendering of a result shares: the order of Services and the words for their parts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from .._core.lists import shortened
from .._core.objects import SERVING_GROUP, Object
from .._core.outcome import Outcome

BAD = (Outcome.FAILED.value, Outcome.DIFFERS.value)
MORE = "... and {} more; a report lists them all"
PREVIEW = "Check mode: nothing was written. Outcomes are the planned ones."
_RANK = {
    **dict.fromkeys(BAD, 0),
    **{outcome.value: 1 for outcome in (Outcome.SKIPPED, Outcome.KEPT, Outcome.PRUNED)},
    **{outcome.value: 3 for outcome in (Outcome.CREATED, Outcome.UPDATED)},
}
# The outcomes that a preview only promises.
_DEEDS = (
    Outcome.CREATED.value,
    Outcome.UPDATED.value,
    Outcome.KEPT.value,
    Outcome.PRUNED.value,
    Outcome.EXPORTED.value,
)
# Terminal escapes, line breaks and the marks that reorder text.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(value: object) -> str:
    """One line of text that cannot steer a terminal."""
    return _CONTROL.sub(lambda found: " " if found.group().isspace() else "", "" if value is None else str(value))


def is_bad(entry: Object) -> bool:
    return entry.get("outcome") in BAD


def title(entry: Object) -> str:
    """Only a Knative Service goes without its kind."""
    name = "/".join(filter(None, (entry.get("namespace"), entry.get("name"))))
    kind, group = entry.get("kind") or "Service", entry.get("group", SERVING_GROUP)
    return name if (group, kind) == (SERVING_GROUP, "Service") else f"{kind} {name}"


def worst_first(entries: list[Object] | None) -> list[Object]:
    def rank(entry: Object) -> tuple[int, str]:
        return min(_RANK.get(entry.get("outcome", ""), 4), 2 if entry.get("warnings") else 4), title(entry)

    return sorted(entries or [], key=rank)


def outcome_word(outcome: object, preview: bool) -> str:
    return f"would be {outcome}" if preview and outcome in _DEEDS else plain(outcome)


def counts(summary: Object, preview: bool) -> str:
    return ", ".join(f"{number} {outcome_word(word, preview)}" for word, number in summary.items())


def object_counts(result: Object) -> dict[str, int]:
    """How many objects other than Services had each outcome, without the outcomes that none had."""
    summary = result.get("object_summary") or Counter(entry.get("outcome") for entry in result.get("objects") or [])
    return {outcome: number for outcome, number in summary.items() if number}


def aligned(header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    """The lines of a table for a terminal, or none where it has no rows."""
    cells = [[plain(cell) or "-" for cell in row] for row in (header, *rows)] if rows else []
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def revision_rows(service: Object) -> list[tuple[str, str, list[str]]]:
    """Each Revision's name, its name at the source where that was another, and its digests."""
    former = {new: old for old, new in (service.get("renamed") or {}).items()}
    digests = service.get("digests") or {}
    return [
        (name, former.get(name, ""), [digest for digest in digests.get(name) or [] if digest])
        for name in service.get("revisions") or []
    ]


def general_warnings(result: Object) -> list[str]:
    """The run's warnings, less those that another section shows."""
    shown = {
        text
        for service in result.get("services") or []
        for warning in service.get("warnings") or []
        for text in (warning, f"{title(service)}: {warning}")
    }
    shown |= {f"Not checked: {text}." for text in result.get("unchecked") or []}
    return [warning for warning in dict.fromkeys(result.get("warnings") or []) if warning not in shown]


def first_rows(header: Sequence[str], rows: Sequence[Sequence[object]], most: int, total: int) -> list[str]:
    """As aligned(), with a last line for what the table lacks of the total."""
    lines = aligned(header, rows[:most])
    return shortened(lines, len(lines), MORE, total - len(rows[:most]))
