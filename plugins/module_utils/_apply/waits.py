# SPDX-License-Identifier: GPL-3.0-or-later
"""The waits between the steps, each with the check that the state is still the plan's."""

from __future__ import annotations

import contextlib

from .._bundle.assemble import private_addresses
from .._errors import KnopsError
from .._model import names
from .._model.objects import controls, dig, is_current, label, template_of
from .._plan import invariant, readiness
from .._plan.plan import Order, traffic_differs
from .._plan.site import Site
from .work import Stale, TakenOver, TimedOut, Work

# A new label changes no status, so nothing shows when Knative's cache has it.
_CACHE_SECONDS = 1.0
_URL_SECONDS = 5.0


def before_unparking(work: Work) -> None:
    plan = work.plan
    name, generation = plan.tail[-1], plan.numbering.generation
    if generation == plan.site.generation:
        return
    if plan.gradual:
        # The Route follows the latest Revision, so un-parking is what moves the traffic.
        work.until(lambda site: readiness.revisions(plan, site), idle=True)
    # Should Knative's cache lack the Revision, it tries to make one, which fails harmlessly if the name is the same.
    elif dig(template_of(plan.head), "metadata", "name") or name == names.generated_name(
        plan.workload.name, generation
    ):
        return
    work.until(
        lambda site: "" if is_current(site.find(name) or {"metadata": {"generation": 1}}) else f"Knative to see {name}"
    )
    if any(plan.site.numbers.get(n) != plan.numbering.labels[n] for n in plan.tail if n in plan.found):
        work.briefly(_CACHE_SECONDS, lambda _site: False)


def _check(work: Work, site: Site) -> None:
    plan = work.plan
    if site.hold not in ("", work.mark):
        raise TakenOver("another import is restoring it too.")
    head = site.head(plan.workload.kind) or {}
    moved = site.configuration and site.generation != plan.numbering.generation
    if moved and work.holds:
        raise Stale("its Configuration changed at the target while it was restored.")
    if moved:
        raise KnopsError("somebody else, or a policy engine, changed its template while it was restored. Run again.")
    if plan.order is not Order.UPDATE and not work.holds and traffic_differs(plan.workload, head):
        raise KnopsError("somebody else changed its traffic while it was restored. Run again.")
    if site.configuration and (faults := invariant.faults(site)):
        raise Stale(f"Revision {faults[0].name} appeared at the target while it was restored.")


def for_revisions(work: Work) -> None:
    def awaited(site: Site) -> str:
        _check(work, site)
        return readiness.revisions(work.plan, site) or readiness.latest(work.plan, site)

    work.until(awaited, idle=True)


def for_adoption(work: Work) -> None:
    for_revisions(work)

    def awaited(site: Site) -> str:
        _check(work, site)
        # Right after the adoption the Service still says NotOwned, as if that were current.
        whole = not work.plan.is_service or (controls(site.service, site.configuration) and not site.is_not_owned)
        return "" if whole else "the Service to take its Configuration"

    work.until(awaited, idle=True)


def for_route(work: Work) -> None:
    plan = work.plan

    def awaited(site: Site) -> str:
        _check(work, site)
        if traffic_differs(plan.workload, site.head(plan.workload.kind) or {}):
            raise KnopsError("somebody else changed its traffic while it was restored. Run again.")
        return readiness.revisions(plan, site) or readiness.route(plan, site)

    try:
        site = work.until(awaited, idle=True)
    except TimedOut:
        # A rollout takes as long as its owner asked for.
        if not work.look().is_rolling_out:
            raise
        return
    was_local = plan.shielded or label(plan.site.service, names.VISIBILITY)
    if was_local and not label(site.service, names.VISIBILITY):
        # A label changes no generation, and on a cluster without a domain the URL never changes.
        work.briefly(_URL_SECONDS, lambda now: "" not in private_addresses(now.route or {}))
        work.until(awaited, idle=True)
    # Traffic is right by now, so the newest Revision's trouble is only remarked on.
    with contextlib.suppress(TimedOut):
        work.until(lambda site: readiness.newest(plan, site), idle=True)
