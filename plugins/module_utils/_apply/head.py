# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes to a Service, or to a Configuration that stands for itself."""

from __future__ import annotations

from .._cluster.kinds import SERVICE
from .._model import names
from .._model.objects import Object, annotation, dig, template_of
from .._plan import metadata
from .._plan.plan import traffic_differs
from .work import Stale, Work

_CHANGED = "somebody else changed it at the target while it was restored."


def create(work: Work) -> None:
    head = work.plan.head
    work.create(SERVICE, head, lambda obj: annotation(obj, names.APPLIED) == annotation(head, names.APPLIED))


def write_held(work: Work) -> Object:
    """Returns the template as the target has stored it."""
    plan, planned = work.plan, work.plan.site.service
    wanted = template_of(plan.head)
    if not plan.is_service:
        return wanted
    if planned is None:
        marked = metadata.with_entries(plan.head, "annotations", {names.HOLD: work.mark})
        return template_of(work.create(SERVICE, marked, lambda obj: annotation(obj, names.HOLD) == work.mark))

    def write(obj: Object, spec: Object) -> None:
        meta = obj["metadata"]
        if annotation(obj, names.HOLD) != work.mark and meta["generation"] != planned["metadata"]["generation"]:
            raise Stale(_CHANGED)
        meta |= metadata.merged(obj, plan.head)
        meta["annotations"][names.HOLD] = work.mark
        if template_of(obj) != spec["template"] or traffic_differs(plan.workload, obj):
            obj["spec"] = spec

    name = dig(wanted, "metadata", "name")
    if name and name == dig(template_of(planned), "metadata", "name") and wanted != template_of(planned):
        # A named template may change only with its name, so it goes without one for a moment.
        unnamed = wanted | {"metadata": {key: value for key, value in wanted["metadata"].items() if key != "name"}}
        work.change(SERVICE, plan.workload.name, lambda obj: write(obj, plan.head["spec"] | {"template": unnamed}))
    return template_of(work.change(SERVICE, plan.workload.name, lambda obj: write(obj, plan.head["spec"])))


def release_hold(work: Work) -> None:
    """Before the adoption, or Knative would copy the annotation to everything that the Service owns."""
    if not work.plan.is_service:
        return
    template = template_of(work.look().configuration)

    def unmark(obj: Object) -> None:
        if template_of(obj) != template or traffic_differs(work.plan.workload, obj):
            raise Stale(_CHANGED)
        obj["metadata"]["annotations"].pop(names.HOLD, None)

    work.change(SERVICE, work.plan.workload.name, unmark)


def update(work: Work) -> None:
    """Traffic and metadata. The template stays, since a change of it would make an unpinned Revision."""
    plan = work.plan

    def write(obj: Object) -> None:
        if template_of(obj) != template_of(plan.head) or annotation(obj, names.HOLD):
            raise Stale(_CHANGED)
        if metadata.differences(obj, plan.head):
            obj["metadata"] |= metadata.merged(obj, plan.head)
        if traffic_differs(plan.workload, obj):
            obj["spec"]["traffic"] = plan.workload.targets

    work.change(work.head_kind, plan.workload.name, write)
