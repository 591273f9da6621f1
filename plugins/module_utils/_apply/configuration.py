# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes to a Configuration during a hold."""

from __future__ import annotations

import json

from .._cluster.kinds import CONFIGURATION
from .._model import names
from .._model.objects import Object, annotation, controller, controls, our_json, template_of
from .._plan import invariant, manifests, metadata
from .._plan.site import Site
from .work import Stale, Work

# All of an object's annotations must fit in 256 kB.
_LONGEST_UNDO = 100_000


def _old_state(site: Site, kind: str) -> Object | None:
    """What undo.py puts back; None where nothing was serving."""
    head = site.head(kind)
    if site.hold:
        return our_json(site.configuration, names.UNDO, dict) or None
    if head is None or (kind == "Service" and not controls(head, site.configuration)):
        return None
    stamps = (names.CREATOR, names.LAST_MODIFIER, names.HOLD)
    return {
        "labels": metadata.entries(head, "labels"),
        "annotations": {k: v for k, v in metadata.entries(head, "annotations").items() if k not in stamps},
        "spec": head["spec"],
        "latestReady": site.latest_ready,
        "latestCreated": invariant.template_revision(site) or "",
    }


def take(work: Work) -> None:
    plan, planned = work.plan, work.plan.site.configuration
    if planned is None:
        parked = manifests.parked_configuration(plan.head, {names.HOLD: work.mark})
        work.create(CONFIGURATION, parked, lambda obj: annotation(obj, names.HOLD) == work.mark)
        work.holds = True
        return
    work.old_state = work.old_state or _old_state(plan.site, plan.workload.kind)
    undo = json.dumps(work.old_state, separators=(",", ":"))

    def release(obj: Object) -> None:
        meta = obj["metadata"]
        if annotation(obj, names.HOLD) == work.mark and not (plan.is_service and controller(obj)):
            return
        as_planned = (plan.site.generation, plan.site.hold, controller(planned))
        if (meta["generation"], annotation(obj, names.HOLD), controller(obj)) != as_planned:
            raise Stale("its Configuration changed at the target while it was restored.")
        meta["annotations"][names.HOLD] = work.mark
        if work.old_state and len(undo) < _LONGEST_UNDO:
            meta["annotations"][names.UNDO] = undo
        if plan.is_service:
            meta["labels"].pop(names.SERVICE, None)
            meta["ownerReferences"] = [ref for ref in meta.get("ownerReferences") or [] if not ref.get("controller")]

    work.change(CONFIGURATION, plan.workload.name, release)
    work.holds = True


def raise_generation(work: Work, template: Object) -> None:
    last = work.plan.numbering.generation - 1

    def step(obj: Object) -> None:
        if (now := obj["metadata"]["generation"]) < last:
            obj["spec"]["template"] = manifests.parked(template, now + 1)

    while work.plan.parks and (now := work.look().generation) < last:
        work.note(f"its Configuration to count up to generation {last + 1} (now {now})")
        if work.change(CONFIGURATION, work.plan.workload.name, step)["metadata"]["generation"] == now:
            raise Stale("something at the target, such as a policy engine, takes the parked label off its template.")


def unpark(work: Work, template: Object) -> None:
    generation = work.plan.numbering.generation

    def put(obj: Object) -> None:
        if obj["metadata"]["generation"] == generation - 1:
            obj["spec"]["template"] = template

    result = work.change(CONFIGURATION, work.plan.workload.name, put)
    if result["metadata"]["generation"] != generation or work.look().is_parked:
        raise Stale("its Configuration changed at the target while it was restored.")
    if work.plan.is_service and template_of(result) != template:
        raise Stale(
            "the target stores another template on its Configuration than on the Service, as by a policy engine."
        )


def hand_over(work: Work) -> None:
    plan, service = work.plan, work.look().service

    def finish(obj: Object) -> None:
        if obj["metadata"]["generation"] != plan.numbering.generation:
            raise Stale("its Configuration changed at the target while it was restored.")
        if service and plan.is_service:
            obj["metadata"] |= manifests.adopted_metadata(service, obj)
            return
        obj["metadata"] |= metadata.merged(obj, plan.head)
        for key in (names.HOLD, names.UNDO):
            obj["metadata"]["annotations"].pop(key, None)

    work.change(CONFIGURATION, plan.workload.name, finish)
    work.holds = False
