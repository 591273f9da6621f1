# SPDX-License-Identifier: GPL-3.0-or-later
"""One table for the results of many targets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from ..module_utils._core.objects import Object
from ..module_utils._report.view import PREVIEW, aligned, outcome_word

# A host that the play did not reach has no result.
Results = Mapping[str, Object | None]


def total(results: Results) -> dict[str, int]:
    counts = Counter[str]()
    for result in results.values():
        counts.update((result or {}).get("summary") or {})
    return dict(counts)


def summing_table(results: Results, check_mode: bool = False) -> list[str]:
    counts = total(results)
    has_plans = any(result and result.get("plan_id") for result in results.values())
    outcomes = [outcome_word(name, check_mode).replace("_", " ").upper() for name in counts]
    header = ("HOST", "RUN", *outcomes, "WARNINGS", *(["PLAN ID"] if has_plans else []))
    lines = aligned(header, [_row(host, result, list(counts))[: len(header)] for host, result in results.items()])
    verdicts = Counter(map(_verdict, results.values()))
    lines.append(f"{len(results)} hosts: " + ", ".join(f"{number} {word}" for word, number in verdicts.items()))
    return [*lines, PREVIEW] if check_mode and "created" in counts else lines


def _row(host: str, result: Object | None, outcomes: list[str]) -> tuple[object, ...]:
    if not result or "summary" not in result:
        return host, _verdict(result), *[None] * (len(outcomes) + 2)
    counts = [result["summary"].get(name, 0) for name in outcomes]
    return host, _verdict(result), *counts, len(result.get("warnings") or []), result.get("plan_id")


def _verdict(result: Object | None) -> str:
    if result is None:
        return "not started"
    return "failed" if result.get("failed") else "ok"
