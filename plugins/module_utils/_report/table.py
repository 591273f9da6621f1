# SPDX-License-Identifier: GPL-3.0-or-later
"""The short table that closes a playbook."""

from __future__ import annotations

from collections import defaultdict

from .._core.lists import shortened, some
from .._core.objects import Object
from .._core.outcome import Outcome
from .._core.traffic import split
from . import assessment, move, steps
from .changes import changes_table
from .differences import sentence
from .recovery import recovery_facts
from .view import MORE, PREVIEW, counts, first_rows, is_bad, object_counts, outcome_word, plain, title, worst_first

HEADER = ("SERVICE", "OUTCOME", "REVISIONS", "TRAFFIC", "URL")
MOST_NOTES = 20
_NAMED = 3


def table(result: Object, most: int = 50, check_mode: bool = False, follows_warnings: bool = False) -> list[str]:
    """Returns lines for a terminal: the Services, worst first, the other objects, the reasons, then the counts.

    A table that follows the run's warnings leaves out the reasons that those have just given.
    """
    if "changes" in result:
        return changes_table(result, most)
    if "waves" in result:
        return assessment.table(result, most)
    preview = check_mode and "matches" not in result and result.get("wish") != "status"
    trimmed = result.get("trimmed") or {}
    services = worst_first(result.get("services"))
    objects = [entry for entry in worst_first(result.get("objects")) if entry.get("outcome") != Outcome.UNCHANGED.value]
    object_summary = object_counts(result)
    touched = sum(number for outcome, number in object_summary.items() if outcome != Outcome.UNCHANGED.value)
    object_rows = [
        (title(entry), outcome_word(entry.get("outcome"), preview))
        for entry in objects
        if not move.is_only_switched(entry)
    ]
    step_rows = [(title(service), *row) for service in services for row in steps.rows(service)]
    notes = _notes(result, [e for e in (*services, *objects) if not (follows_warnings and _is_warned_of(e, result))])
    rows = first_rows(HEADER, [_row(s, preview) for s in services], most, len(services) + trimmed.get("services", 0))
    lines = [
        *(move.services(result, most, preview) if "wish" in result else rows),
        *first_rows(("SERVICE", *steps.HEADER), step_rows, most, len(step_rows)),
        *first_rows(("OBJECT", "OUTCOME"), object_rows, most, touched - len(objects) + len(object_rows)),
        *move.schedules(result, most),
        *shortened(notes, MOST_NOTES, MORE),
        *_of_the_run(result, [*services, *objects]),
        *shortened(result.get("remaining") or [], most, MORE),
        *shortened([f"Not proved: {text}" for text in result["unchecked"]] if "drill" in result else [], most, MORE),
        *(f"{label}: {text}" for label, text in recovery_facts(result).items()),
        counts(result.get("summary") or {}, preview),
        f"Other objects: {counts(object_summary, preview)}" if object_summary else "",
        f"Plan ID: {result['plan_id']}" if result.get("plan_id") else "",
        PREVIEW if preview else "",
    ]
    return [plain(line) for line in lines if line]


def _is_warned_of(entry: Object, result: Object) -> bool:
    """Says whether a warning of the run gives the reason why this entry was kept or skipped."""
    is_left = entry.get("outcome") in (Outcome.KEPT.value, Outcome.SKIPPED.value)
    return is_left and bool(entry.get("warnings") or entry.get("message") in (result.get("warnings") or []))


def _row(service: Object, preview: bool) -> tuple[object, ...]:
    outcome, revisions = outcome_word(service.get("outcome"), preview), len(service.get("revisions") or []) or ""
    return title(service), outcome, revisions, split(service.get("traffic")), service.get("url")


def _notes(result: Object, entries: list[Object]) -> list[str]:
    explained = [entry for entry in entries if entry.get("message")]
    notes = [_reason(entry) for entry in explained if entry.get("outcome") == Outcome.FAILED.value]
    notes += _folded([entry for entry in explained if entry.get("outcome") == Outcome.SKIPPED.value])
    notes += [_reason(entry) for entry in explained if entry.get("outcome") == Outcome.KEPT.value]
    return [*notes, *(sentence(entry).removesuffix(".") for entry in result.get("differences") or [])]


def _folded(skipped: list[Object]) -> list[str]:
    """A run that is stopped skips everything for one reason, which is then given once."""
    alike = defaultdict(list)
    for entry in skipped:
        alike[entry["message"]].append(entry)
    return [
        _reason(same[0]) if len(same) == 1 else f"{some(map(title, same), _NAMED)}: {why}"
        for why, same in alike.items()
    ]


def _of_the_run(result: Object, entries: list[Object]) -> list[str]:
    """Returns the reasons for a failure that no row gives, and where things stand."""
    if not result.get("failed"):
        return []
    if not (result.get("problems") or result.get("differences") or any(map(is_bad, entries))):
        return str(result.get("msg") or "Failed.").splitlines()
    in_rows = [entry.get("message") or "" for entry in entries if is_bad(entry)]
    reasons = [each["message"] for each in result.get("problems") or [] if each["code"] != "target-differs"]
    own = [reason for reason in dict.fromkeys(reasons) if not any(reason in message for message in in_rows)]
    return [*shortened("\n".join(own).splitlines(), MOST_NOTES, MORE), result.get("standing") or ""]


def _reason(entry: Object) -> str:
    message: str = entry["message"]
    return message if message.startswith(title(entry)) else f"{title(entry)}: {message}"
