# SPDX-License-Identifier: GPL-3.0-or-later
"""The waits between the steps, each with the check that the state is still the plan's."""

from __future__ import annotations

import contextlib

from ...._core import names
from ...._core.errors import KnopsError
from ...._core.objects import controls, dig, is_current, label, template_of
from ...._core.parts import ServiceParts, private_addresses
from ...drift.comparison import traffic_differs
from ..plan import invariant, readiness
from ..plan.service_plan import Order
from . import ready
from .writer import ServiceWriter, Stale, TimedOut

# A new label changes no status, so nothing shows when Knative's cache has it.
_CACHE_SECONDS = 1.0
_URL_SECONDS = 5.0
UNDO_SECONDS = 20.0


def for_knative_to_see_revisions(writer: ServiceWriter) -> None:
    plan = writer.plan
    name, generation = plan.latest_created, plan.numbering.generation
    if generation == plan.parts.generation:
        return
    # Should Knative's cache lack the Revision, it tries to make one, which fails harmlessly if the name is the same.
    is_named = bool(dig(template_of(plan.manifest), "metadata", "name"))
    if not plan.numbering.gradual and (is_named or name == names.generated_name(plan.workload.name, generation)):
        return

    def awaited(parts: ServiceParts) -> str | None:
        revision = parts.find(name)
        return None if revision and is_current(revision) else f"Knative to see {name}"

    writer.until(awaited)
    before = plan.parts.generation_labels
    if any(before.get(n) != plan.numbering.labels[n] for n in plan.latest_candidates if n in plan.found):
        writer.briefly(_CACHE_SECONDS, lambda _parts: False)


def for_old_latest(writer: ServiceWriter) -> None:
    """In an undo. The old Revisions are what they are: the Service goes back whether they are Ready or not."""
    if writer.plan.workload.latest_ready:
        writer.briefly(UNDO_SECONDS, lambda parts: not readiness.latest(writer.plan, parts))


def for_knative_to_see_service(writer: ServiceWriter) -> None:
    """From a cache that is behind, Knative would put the Service's earlier spec on the Configuration and the Route."""
    writer.until(lambda parts: None if _service_is_seen(writer, parts) else "Knative to see the Service", idle=True)


def for_knative_to_see_old_service(writer: ServiceWriter) -> None:
    """In an undo, which must end even if Knative's controller is down. That then starts with a fresh cache."""
    writer.briefly(UNDO_SECONDS, lambda parts: _service_is_seen(writer, parts))


def _service_is_seen(writer: ServiceWriter, parts: ServiceParts) -> bool:
    return not writer.plan.is_service or bool(parts.service and is_current(parts.service))


def check_unchanged(writer: ServiceWriter, parts: ServiceParts) -> None:
    plan = writer.plan
    if parts.hold not in (None, writer.mark):
        raise Stale("another import is restoring it too.")
    existing = parts.of_kind(plan.workload.kind) or {}
    moved = parts.configuration and parts.generation != plan.numbering.generation
    if moved and writer.holds:
        raise Stale("its Configuration changed at the target while it was restored.")
    if moved:
        raise KnopsError("somebody else, or a policy engine, changed its template while it was restored", "Run again")
    if plan.order is not Order.UPDATE and not writer.holds and traffic_differs(plan.workload, existing):
        raise KnopsError("somebody else changed its traffic while it was restored", "Run again")
    if parts.configuration and (faults := invariant.faults(parts)):
        raise Stale(f"Revision {faults[0].name} appeared at the target while it was restored.")


def for_revisions(writer: ServiceWriter) -> None:
    def awaited(parts: ServiceParts) -> str | None:
        check_unchanged(writer, parts)
        return ready.awaited(writer, parts) or readiness.latest(writer.plan, parts)

    writer.until(awaited, idle=True)


def for_adoption(writer: ServiceWriter) -> None:
    for_revisions(writer)

    def awaited(parts: ServiceParts) -> str | None:
        check_unchanged(writer, parts)
        # Right after the adoption the Service still says NotOwned, as if that were current.
        whole = not writer.plan.is_service or (controls(parts.service, parts.configuration) and not parts.is_not_owned)
        return _copied_mark(parts) if whole else "the Service to take its Configuration"

    writer.until(awaited, idle=True)


def _copied_mark(parts: ServiceParts) -> str | None:
    """From a cache that is behind, Knative copies the Service's mark to the adopted Configuration for a moment."""
    return "Knative to see that the hold has ended" if parts.hold else None


def for_route(writer: ServiceWriter) -> None:
    plan = writer.plan

    def awaited(parts: ServiceParts) -> str | None:
        check_unchanged(writer, parts)
        if traffic_differs(plan.workload, parts.of_kind(plan.workload.kind) or {}):
            raise KnopsError("somebody else changed its traffic while it was restored", "Run again")
        return ready.awaited(writer, parts) or readiness.route(plan, parts) or _copied_mark(parts)

    try:
        parts = writer.until(awaited, idle=True)
    except TimedOut:
        # A rollout takes as long as its owner asked for.
        if not writer.look().is_rolling_out:
            raise
        return
    was_local = plan.starts_cluster_local or label(plan.parts.service, names.VISIBILITY)
    if was_local and not label(parts.service, names.VISIBILITY):
        # A label changes no generation, and on a cluster without a domain the URL never changes.
        writer.briefly(_URL_SECONDS, lambda now: "" not in private_addresses(now.route or {}))
        writer.until(awaited, idle=True)
    # Traffic is right by now, so the newest Revision's trouble is only remarked on.
    with contextlib.suppress(TimedOut):
        writer.until(lambda parts: ready.newest(writer, parts), idle=True)
