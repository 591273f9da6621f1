# SPDX-License-Identifier: GPL-3.0-or-later
"""What a table and a report say of the recovery point and the recovery time."""

from __future__ import annotations

from .._core.objects import Object


def recovery_facts(result: Object) -> dict[str, str]:
    facts = {"Last matched": "; ".join(result["last_matched"])} if result.get("last_matched") else {}
    if drill := result.get("drill"):
        age, recovery = drill["backup_age_seconds"], drill["recovery_seconds"]
        facts |= {
            "Backup": drill["backup"],
            "Its age": "not known"
            if age is None
            else f"{duration(age)} (it last matched at {drill['backup_matched']})",
            "Recovery time": "none" if recovery is None else duration(recovery),
            "Verdict": drill["verdict"],
        }
    return facts


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.1f} s"
