# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes to a Configuration during a hold."""

from __future__ import annotations

import json

from ...._core import names
from ...._core.objects import Object, annotation, controller, template_of
from ...._kinds.api import CONFIGURATION
from ...drift import metadata
from ..plan import manifests, old_state
from .writer import ServiceWriter, Stale


def take(writer: ServiceWriter) -> None:
    plan, planned = writer.plan, writer.plan.parts.configuration
    if planned is None:
        parked = manifests.parked_configuration(plan.manifest, {names.HOLD: writer.mark})
        writer.create(CONFIGURATION, parked, lambda obj: annotation(obj, names.HOLD) == writer.mark)
        writer.holds = True
        return
    writer.old_state = writer.old_state or old_state.before_hold(plan.parts, plan.workload.kind)
    undo = json.dumps(writer.old_state, separators=(",", ":"))

    def release(obj: Object) -> None:
        meta = obj["metadata"]
        if annotation(obj, names.HOLD) == writer.mark and not (plan.is_service and controller(obj)):
            return
        as_planned = (plan.parts.generation, annotation(planned, names.HOLD), controller(planned))
        if (meta["generation"], annotation(obj, names.HOLD), controller(obj)) != as_planned:
            raise Stale("its Configuration changed at the target while it was restored.")
        meta["annotations"][names.HOLD] = writer.mark
        if writer.old_state and metadata.annotations_fit(meta["annotations"] | {names.UNDO: undo}):
            meta["annotations"][names.UNDO] = undo
        if plan.defaults.drifted:
            # Left as it is, the template would gain the new default with this very write, and make a Revision.
            obj["spec"]["template"] = manifests.parked(template_of(obj), meta["generation"] + 1)
        if plan.is_service:
            meta["labels"].pop(names.SERVICE, None)
            meta["ownerReferences"] = [ref for ref in meta.get("ownerReferences") or [] if not ref.get("controller")]

    writer.change(CONFIGURATION, plan.workload.name, release)
    writer.holds = True


def raise_generation(writer: ServiceWriter) -> None:
    last = writer.plan.numbering.generation - 1

    def step(obj: Object) -> None:
        if (now := obj["metadata"]["generation"]) < last:
            obj["spec"]["template"] = manifests.parked(writer.stored_template, now + 1)

    while writer.plan.numbering.parks and (now := writer.look().generation) < last:
        writer.note(f"its Configuration to count up to generation {last + 1} (now {now})")
        if writer.change(CONFIGURATION, writer.plan.workload.name, step)["metadata"]["generation"] == now:
            raise Stale("something at the target, such as a policy engine, takes the parked label off its template.")


def unpark(writer: ServiceWriter) -> None:
    generation, template = writer.plan.numbering.generation, writer.stored_template

    def put(obj: Object) -> None:
        if obj["metadata"]["generation"] == generation - 1:
            obj["spec"]["template"] = template

    result = writer.change(CONFIGURATION, writer.plan.workload.name, put)
    if result["metadata"]["generation"] != generation or writer.look().is_parked:
        raise Stale("its Configuration changed at the target while it was restored.")
    if writer.plan.is_service and template_of(result) != template:
        raise Stale(
            "the target stores another template on its Configuration than on the Service, as by a policy engine."
        )


def hand_over(writer: ServiceWriter) -> None:
    plan, service = writer.plan, writer.look().service

    def finish(obj: Object) -> None:
        if obj["metadata"]["generation"] != plan.numbering.generation:
            raise Stale("its Configuration changed at the target while it was restored.")
        if service and plan.is_service:
            obj["metadata"] |= manifests.adopted_metadata(service, obj)
            return
        obj["metadata"] |= metadata.merged(obj, plan.manifest)
        for key in (names.HOLD, names.UNDO):
            obj["metadata"]["annotations"].pop(key, None)

    writer.change(CONFIGURATION, plan.workload.name, finish)
    writer.holds, writer.switched = False, True
