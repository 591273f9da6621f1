# SPDX-License-Identifier: GPL-3.0-or-later
"""Name each Service whose code goes back, because the backup is older than what the target last got."""

from __future__ import annotations

from collections.abc import Iterator

from ..._backup.history import number_in
from ..._core import names
from ..._core.objects import annotation, our_json
from ..._core.problem import Effect, Problem
from ..drift import record
from ..plan.import_plan import ImportPlan
from ..services.plan.service_plan import ServicePlan
from ..target.target import Target


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    # A cluster that is read now is never out of date.
    if plan.wanted.source_uids:
        return
    going_back = [
        f"{service.workload.title} ({newer} to {service.workload.latest_created})"
        for service in plan.changing
        if (newer := _newer_revision(service))
    ]
    if going_back:
        yield Problem(
            "goes-back",
            Effect.WARNS,
            f"The backup is older than what the target last got, so these go back: {', '.join(going_back)}",
            "If that is not meant, restore a newer backup",
        )


def _newer_revision(plan: ServicePlan) -> str | None:
    """The Revision of the last import's template, if it came after all that the backup has. A backup has no date."""
    workload, parts = plan.workload, plan.parts
    live = parts.of_kind(workload.kind)
    if not record.was_imported(live) or not plan.changes_what_serves:
        return None
    # The first release noted no Revision.
    last = str(our_json(live, names.APPLIED, dict).get("revision") or parts.template_revision or "")
    # Only what was read from a cluster knows its readiness, and has generations that were not guessed.
    if workload.revision(workload.latest_created).ready is None or any(r.name == last for r in workload.revisions):
        return None
    # A generated name has the source's generation. The label may have been raised by deploys at the target.
    at_source = annotation(parts.revisions.get(last), names.RENAMED_FROM) or last
    generation = number_in(at_source, workload.name) or parts.generation_labels.get(last) or 0
    return last if generation > plan.source.generation else None
