# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether the Revisions that had a sink's address at the source have one at the target."""

from __future__ import annotations

from ...._core.bundle import Workload
from ...._core.parts import ServiceParts
from ...._core.problem import Effect, Problem
from ...._kinds.sink_binding import names_a_sink


def problems(workload: Workload, parts: ServiceParts) -> list[Problem]:
    """workload has the names that its Revisions have at the target."""
    serving = {target["revision"] for target in parts.served}
    lacking = [
        revision.name
        for revision in workload.revisions
        if workload.sink_bound
        and not revision.without_sink
        and revision.name in serving
        and (found := parts.revisions.get(revision.name))
        and not names_a_sink(found["spec"])
    ]
    if not lacking:
        return []
    cause = f"{workload.title}: {', '.join(lacking)} runs without K_SINK at the target, as no SinkBinding injected it"
    way_out = (
        "A Revision cannot get it later: have the SinkBinding there (eventing in include) and its sink Ready, "
        "then deploy again, or delete the Service and import it again"
    )
    return [Problem("no-sink-injected", Effect.WARNS, cause, way_out, workload.key)]
