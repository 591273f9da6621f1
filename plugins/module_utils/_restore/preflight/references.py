# SPDX-License-Identifier: GPL-3.0-or-later
"""What the pods refer to is in the backup or at the target."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.bundle import Coverage, Workload
from ..._core.lists import some
from ..._core.objects import Key
from ..._core.problem import Effect, Problem
from ..._kinds import handler_of
from ..._references import edges
from ..plan.import_plan import ImportPlan
from ..services.plan import references
from ..target.target import Target


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    made = edges.made_from(plan.wanted.bundle.objects)
    exists = {key: found for key, found in plan.target.referenced.items() if key not in made}
    for key in sorted(exists):
        if exists[key] is None:
            yield Problem("not-listed", Effect.UNCHECKED, f"whether {key} exists: we may not list them")
    for service in plan.changing:
        workload = service.source
        if missing := sorted(key for key in references.required(workload) if exists.get(key) is False):
            yield _lacking(workload, missing, plan.wanted.bundle.coverage or Coverage(), bool(plan.wanted.source_uids))


def _lacking(workload: Workload, missing: list[Key], coverage: Coverage, is_live: bool) -> Problem:
    cause = f"{workload.title}: it needs {some(missing)}, which is neither copied nor at the target"
    way_out = "Create that at the target"
    if words := sorted({str(handler_of(key).include) for key in missing} - set(coverage.include)):
        way_out += (
            f", or {'add' if is_live else 'export with'} {' and '.join(words)} {'to' if is_live else 'in'} include"
        )
    users = [r.name for r in workload.revisions if references.used_by(r.spec, workload.namespace) & set(missing)]
    if users and workload.latest_ready not in users and workload.latest_created not in users:
        cause += f". Only the older Revision {some(users)} uses that"
        way_out += ', or leave the older Revisions out by setting traffic to "latest"'
    return Problem("reference-missing", Effect.FAILS, cause, way_out, workload.key)
