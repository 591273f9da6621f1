# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes to a Service, or to a Configuration that stands for itself."""

from __future__ import annotations

from .._cluster.kinds import SERVICE
from .._model import names
from .._model.objects import Object, annotation, dig, template_of
from .._plan import metadata
from .._plan.service_plan import traffic_differs
from .writer import ServiceWriter, Stale

_CHANGED = "somebody else changed it at the target while it was restored."


def create(writer: ServiceWriter) -> None:
    manifest = writer.plan.manifest
    writer.create(SERVICE, manifest, lambda obj: annotation(obj, names.APPLIED) == annotation(manifest, names.APPLIED))


def write_held(writer: ServiceWriter) -> None:
    writer.stored_template = _write_held(writer)


def _write_held(writer: ServiceWriter) -> Object:
    plan, planned = writer.plan, writer.plan.parts.service
    wanted = template_of(plan.manifest)
    if not plan.is_service:
        return wanted
    if planned is None:
        marked = metadata.with_entries(plan.manifest, "annotations", {names.HOLD: writer.mark})
        return template_of(writer.create(SERVICE, marked, lambda obj: annotation(obj, names.HOLD) == writer.mark))

    def write(obj: Object, spec: Object) -> None:
        meta = obj["metadata"]
        if annotation(obj, names.HOLD) != writer.mark and meta["generation"] != planned["metadata"]["generation"]:
            raise Stale(_CHANGED)
        meta |= metadata.merged(obj, plan.manifest)
        meta["annotations"][names.HOLD] = writer.mark
        if template_of(obj) != spec["template"] or traffic_differs(plan.workload, obj):
            obj["spec"] = spec

    name = dig(wanted, "metadata", "name")
    if name and name == dig(template_of(planned), "metadata", "name") and wanted != template_of(planned):
        # A named template may change only with its name, so it goes without one for a moment.
        unnamed = wanted | {"metadata": {key: value for key, value in wanted["metadata"].items() if key != "name"}}
        writer.change(
            SERVICE, plan.workload.name, lambda obj: write(obj, plan.manifest["spec"] | {"template": unnamed})
        )
    return template_of(writer.change(SERVICE, plan.workload.name, lambda obj: write(obj, plan.manifest["spec"])))


def release_hold(writer: ServiceWriter) -> None:
    """Before the adoption, or Knative would copy the annotation to everything that the Service owns."""
    if not writer.plan.is_service:
        return
    template = template_of(writer.look().configuration)

    def unmark(obj: Object) -> None:
        if template_of(obj) != template or traffic_differs(writer.plan.workload, obj):
            raise Stale(_CHANGED)
        obj["metadata"]["annotations"].pop(names.HOLD, None)

    writer.change(SERVICE, writer.plan.workload.name, unmark)


def update(writer: ServiceWriter) -> None:
    """Traffic and metadata. The template stays, since a change of it would make an unpinned Revision."""
    plan = writer.plan

    def write(obj: Object) -> None:
        if template_of(obj) != template_of(plan.manifest) or annotation(obj, names.HOLD):
            raise Stale(_CHANGED)
        if metadata.differences(obj, plan.manifest):
            obj["metadata"] |= metadata.merged(obj, plan.manifest)
        if traffic_differs(plan.workload, obj):
            obj["spec"]["traffic"] = plan.workload.targets

    writer.change(writer.kind, plan.workload.name, write)
