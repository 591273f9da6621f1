# SPDX-License-Identifier: GPL-3.0-or-later
"""One table for the results of many targets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from ..module_utils._model.objects import Object
from ..module_utils._report.view import PREVIEW, plain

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
    rows = [["HOST", "RUN", *(name.upper() for name in counts), "WARNINGS", "PLAN_ID" if has_plans else ""]]
    for host, result in results.items():
        summary = (result or {}).get("summary") or {}
        warnings = len(result.get("warnings") or []) if result and summary else "-"
        plan = (result or {}).get("plan_id") or ""
        rows.append([plain(host), _verdict(result), *(str(summary.get(n, "-")) for n in counts), str(warnings), plan])
    verdicts = Counter(map(_verdict, results.values()))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    lines.append(f"{len(results)} hosts: " + ", ".join(f"{number} {word}" for word, number in verdicts.items()))
    return [*lines, PREVIEW] if check_mode and "created" in counts else lines


def _verdict(result: Object | None) -> str:
    if result is None:
        return "not started"
    return "failed" if result.get("failed") else "ok"
