# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes to a Service, or to a Configuration that stands for itself."""

from __future__ import annotations

from dataclasses import replace

from ...._core import names
from ...._core.objects import Object, annotation, dig, template_of
from ...._core.parts import ServiceParts
from ...._kinds.api import SERVICE
from ...drift import field_managers, metadata
from ...drift.comparison import traffic_differs
from .writer import ServiceWriter, Stale

_CHANGED = "somebody else changed it at the target while it was restored."


def create(writer: ServiceWriter) -> None:
    manifest = writer.plan.manifest
    writer.create(SERVICE, manifest, lambda obj: annotation(obj, names.APPLIED) == annotation(manifest, names.APPLIED))
    writer.switched = True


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


def edited_template(writer: ServiceWriter, parts: ServiceParts) -> Object | None:
    """The template that somebody has given the Service since the plan was made."""
    known = (writer.stored_template, template_of(writer.plan.parts.service))
    template = template_of(parts.service)
    has_edit = parts.service and field_managers.edits_since(writer.plan.parts.service, parts.service)
    return template if has_edit and template not in known else None


def edited_traffic(writer: ServiceWriter, parts: ServiceParts) -> list[Object] | None:
    """Likewise the traffic, as in a rollback."""
    traffic: list[Object] | None = dig(parts.service, "spec", "traffic")
    planned = dig(writer.plan.parts.service, "spec", "traffic")
    if parts.service is None or traffic == planned or not traffic_differs(writer.plan.workload, parts.service):
        return None
    return traffic


def confirm_unedited(writer: ServiceWriter) -> None:
    service = writer.look().service
    if service and (template_of(service) != writer.stored_template or traffic_differs(writer.plan.workload, service)):
        raise Stale(_CHANGED)


def hand_over_fields(writer: ServiceWriter) -> None:
    """The last write: from here on, the tool that deploys it at the source has the same effect here."""
    plan = writer.plan

    def hand_over(obj: Object) -> None:
        # The next import must still see an edit that somebody has made since ours.
        if not field_managers.edits_since(plan.parts.of_kind(plan.workload.kind), obj):
            fields = field_managers.handed_over(obj, plan.workload.manifest, writer.run.read_at)
            obj["metadata"]["managedFields"] = fields

    writer.change(writer.kind, plan.workload.name, hand_over)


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
        if edited_traffic(writer, replace(plan.parts, service=obj if plan.is_service else None)):
            raise Stale(_CHANGED)
        obj["metadata"] |= metadata.merged(obj, plan.manifest)
        if traffic_differs(plan.workload, obj):
            obj["spec"]["traffic"] = plan.workload.targets

    writer.change(writer.kind, plan.workload.name, write)
    writer.switched = True
