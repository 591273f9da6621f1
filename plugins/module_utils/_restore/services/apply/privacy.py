# SPDX-License-Identifier: GPL-3.0-or-later
"""Label the core Services of private tags, while nothing of the Service is public."""

from __future__ import annotations

from ...._core import names
from ...._core.objects import Object, annotation, label
from ...._core.parts import ServiceParts, private_addresses
from ...._kinds.api import CORE_SERVICE, SERVICE
from ...drift import metadata
from ..plan import readiness, visibility
from .writer import ServiceWriter

_REPAIR_SECONDS = 3.0


def _label(writer: ServiceWriter, tags: list[str]) -> None:
    def make_private(obj: Object) -> None:
        if not label(obj, names.VISIBILITY):
            obj["metadata"]["labels"][names.VISIBILITY] = visibility.CLUSTER_LOCAL
            # Knative copies this from the Route, and so puts it back: the sign that its cache has the label.
            obj["metadata"]["annotations"].pop(names.APPLIED, None)

    for tag in tags:
        if service := visibility.core_service(writer.look(), tag):
            writer.change(CORE_SERVICE, service["metadata"]["name"], make_private)


def label_served_tags(writer: ServiceWriter) -> None:
    """A tag that the target serves already becomes private before it leads to anything new."""
    if not writer.plan.starts_cluster_local:
        _label(writer, writer.plan.exposed)


def publish(writer: ServiceWriter) -> None:
    plan = writer.plan
    if not plan.exposed:
        return

    def addresses(parts: ServiceParts) -> list[Object | None]:
        return [visibility.core_service(parts, tag) for tag in plan.exposed]

    def awaited(parts: ServiceParts) -> str | None:
        return readiness.route(plan, parts) or (
            None if all(addresses(parts)) else "the core Services of its private tags"
        )

    writer.until(awaited, idle=True)
    _label(writer, plan.exposed)
    if plan.starts_cluster_local:
        writer.briefly(_REPAIR_SECONDS, lambda parts: all(annotation(obj, names.APPLIED) for obj in addresses(parts)))

        def make_public(obj: Object) -> None:
            obj["metadata"] |= metadata.merged(obj, plan.final_manifest)

        writer.change(SERVICE, plan.workload.name, make_public)
    else:
        writer.until(
            lambda parts: (
                None if set(plan.exposed) <= set(private_addresses(parts.route or {})) else "its tags to be private"
            )
        )
