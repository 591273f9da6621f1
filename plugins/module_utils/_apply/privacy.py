# SPDX-License-Identifier: GPL-3.0-or-later
"""Label the core Services of private tags, while nothing of the Service is public."""

from __future__ import annotations

from .._bundle.assemble import private_addresses
from .._cluster.kinds import CORE_SERVICE, SERVICE
from .._model import names
from .._model.objects import Object, annotation, label
from .._plan import metadata, readiness, visibility
from .._plan.site import Site
from .work import Work

_REPAIR_SECONDS = 3.0


def _label(work: Work, tags: list[str]) -> None:
    def make_private(obj: Object) -> None:
        if not label(obj, names.VISIBILITY):
            obj["metadata"]["labels"][names.VISIBILITY] = visibility.CLUSTER_LOCAL
            # Knative copies this from the Route, and so puts it back: the sign that its cache has the label.
            obj["metadata"]["annotations"].pop(names.APPLIED, None)

    for tag in tags:
        if service := visibility.core_service(work.look(), tag):
            work.change(CORE_SERVICE, service["metadata"]["name"], make_private)


def label_served_tags(work: Work) -> None:
    """A tag that the target serves already becomes private before it leads to anything new."""
    if not work.plan.shielded:
        _label(work, work.plan.exposed)


def lift_shield(work: Work) -> None:
    plan = work.plan
    if not plan.exposed:
        return

    def addresses(site: Site) -> list[Object | None]:
        return [visibility.core_service(site, tag) for tag in plan.exposed]

    def awaited(site: Site) -> str:
        return readiness.route(plan, site) or ("" if all(addresses(site)) else "the core Services of its private tags")

    work.until(awaited, idle=True)
    _label(work, plan.exposed)
    if plan.shielded:
        work.briefly(_REPAIR_SECONDS, lambda site: all(annotation(obj, names.APPLIED) for obj in addresses(site)))
        public = metadata.signed(metadata.with_entries(plan.head, "labels", {names.VISIBILITY: ""}))
        work.change(SERVICE, plan.workload.name, lambda obj: obj["metadata"].update(metadata.merged(obj, public)))
    else:
        work.until(
            lambda site: (
                "" if set(plan.exposed) <= set(private_addresses(site.route or {})) else "its tags to be private"
            )
        )
