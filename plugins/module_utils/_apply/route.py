# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes to a Route that is there before the restore."""

from __future__ import annotations

from .._cluster.kinds import ROUTE
from .._model import names
from .._model.objects import Object, controller, controls, dig, is_current
from .._model.traffic import resolve
from .._plan import manifests
from .work import Stale, Work


def pin(work: Work) -> None:
    """Make the Route name what it serves now, so that nothing that we do to the Configuration moves traffic."""
    plan = work.plan
    if plan.site.service:
        # Until Knative has seen the release, it would undo the pin and pass the Service's changes on.
        work.until(lambda site: "" if site.is_not_owned else "the Service to let go of its Configuration")
    if not work.look().route or plan.gradual or plan.numbering.generation == plan.site.generation:
        return

    def by_name(obj: Object) -> None:
        split = resolve(dig(obj, "status", "traffic") or [], "") or plan.traffic(plan.site)
        if resolve(obj["spec"].get("traffic") or [], "") != split:
            obj["spec"]["traffic"] = manifests.pinned_traffic(split)

    work.change(ROUTE, plan.workload.name, by_name)
    work.until(lambda site: "" if not site.route or is_current(site.route) else "the Route to be pinned")


def adopt(work: Work) -> None:
    site = work.look()
    if not site.route or not site.service or controls(site.service, site.route):
        return
    reference = manifests.owner_reference(site.service)

    def own(obj: Object) -> None:
        meta = obj["metadata"]
        if not controls(site.service, obj):
            if controller(obj):
                raise Stale("its Route got another owner at the target while it was restored.")
            meta["ownerReferences"] = [*(meta.get("ownerReferences") or []), reference]
            meta["labels"][names.SERVICE] = reference["name"]

    work.change(ROUTE, reference["name"], own)
