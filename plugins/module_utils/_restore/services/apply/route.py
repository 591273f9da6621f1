# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes to a Route that is there before the restore."""

from __future__ import annotations

from ...._core import names
from ...._core.objects import Object, controller, controls, dig, is_current
from ...._core.traffic import resolve
from ...._kinds.api import ROUTE
from ..plan import manifests
from .writer import ServiceWriter, Stale


def pin(writer: ServiceWriter) -> None:
    """Make the Route name what it serves now, so that nothing that we do to the Configuration moves traffic."""
    plan = writer.plan
    if plan.parts.service:
        # Until Knative has seen the release, it would undo the pin and pass the Service's changes on.
        writer.until(lambda parts: None if parts.is_not_owned else "the Service to let go of its Configuration")
    if not writer.look().route or plan.numbering.gradual or plan.numbering.generation == plan.parts.generation:
        return

    def by_name(obj: Object) -> None:
        split = resolve(dig(obj, "status", "traffic") or [], "") or plan.traffic(plan.parts)
        if resolve(obj["spec"].get("traffic") or [], "") != split:
            obj["spec"]["traffic"] = manifests.pinned_traffic(split)

    writer.change(ROUTE, plan.workload.name, by_name)
    writer.until(lambda parts: None if not parts.route or is_current(parts.route) else "the Route to be pinned")


def adopt(writer: ServiceWriter) -> None:
    parts = writer.look()
    if not parts.route or not parts.service or controls(parts.service, parts.route):
        return
    reference = manifests.owner_reference(parts.service)

    def own(obj: Object) -> None:
        meta = obj["metadata"]
        if not controls(parts.service, obj):
            if controller(obj):
                raise Stale("its Route got another owner at the target while it was restored.")
            meta["ownerReferences"] = [*(meta.get("ownerReferences") or []), reference]
            meta["labels"][names.SERVICE] = reference["name"]

    writer.change(ROUTE, reference["name"], own)
