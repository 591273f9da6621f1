# SPDX-License-Identifier: GPL-3.0-or-later
"""After a failure, put back what the run has changed of a workload, or say what stays."""

from __future__ import annotations

import contextlib
import threading
import time
from dataclasses import replace

from ...._backup.deployed_by import identity
from ...._cluster.errors import ApiError
from ...._core.errors import KnopsError
from ...._core.objects import Object
from ...._core.parts import ServiceParts
from ...._kinds import api
from ...drift import field_managers
from ..plan import old_state
from ..plan.service_plan import Order
from . import revisions, service, steps, waits
from .writer import ServiceWriter, Stale

_SECONDS = 120
_ROUNDS = 3


def after_failure(failed: ServiceWriter) -> list[str]:
    """Clean up, and say in what state the workload is left."""
    run = replace(failed.run, stop=threading.Event())
    writer = replace(failed, run=run, started=time.monotonic(), seconds=_SECONDS, needed=set())
    key, was_there = writer.plan.workload.key, writer.plan.parts.configuration is not None
    try:
        if writer.plan.order is Order.HOLD:
            for kind in (api.CONFIGURATION, api.SERVICE):
                writer.target.cache.refresh(kind, key.namespace, key.name)
        if writer.target.parts(key).hold == writer.mark:
            writer.holds = True
            return _end_hold(writer)
        writer.holds = False
        if writer.switched:
            run.not_undone.add(key)
            stays = "Its new state stays, since traffic had begun to move; the next import finishes it"
            return [stays] if was_there else []
        return _staying(revisions.remove_created(writer, counter_moved=writer.plan.order is not Order.UPDATE))
    except KnopsError as error:
        return [f"It may still be held, and keeps serving what it did; run the import again to finish it. ({error})"]


def _end_hold(writer: ServiceWriter) -> list[str]:
    parts, kind = writer.look(), writer.plan.workload.kind
    if writer.old_state is None and not parts.served:
        return ["It stays held, with no new traffic; the next import finishes it"]
    counter_moved = parts.generation != writer.plan.parts.generation
    said = _staying(revisions.remove_created(writer, counter_moved))
    why = "its old state was too large to be noted"
    if writer.old_state:
        state, kept = _with_edits(writer, parts, writer.old_state)
        try:
            said += end_hold_in(writer, state)
        except ApiError as error:
            if error.lacks_right or not error.is_refusal:
                raise
            why = f"the target refuses its old template ({error.detail})"
        else:
            return [kept or "It has its Configuration and its old traffic back", *said]
    said += end_hold_in(writer, old_state.as_it_stands(writer.look(), kind))
    return [f"It keeps the new template, since {why}. Its traffic names the Revisions that served before", *said]


def _with_edits(writer: ServiceWriter, parts: ServiceParts, old: Object) -> tuple[Object, str | None]:
    """The old state with what somebody has done to the Service during the hold, and the sentence that says so."""
    edits = {"template": service.edited_template(writer, parts), "traffic": service.edited_traffic(writer, parts)}
    edits = {field: value for field, value in edits.items() if value}
    if not edits or parts.service is None:
        return old, None
    editors = field_managers.edits_since(writer.plan.parts.service, parts.service)
    managers = {identity(entry): entry for entry in [*old.get("managedFields", []), *editors]}
    state = old | {"spec": old["spec"] | edits, "managedFields": list(managers.values())}
    if "template" in edits:
        state["latestCreated"] = None
    return state, f"It has its Configuration back, with the {' and '.join(edits)} that somebody gave it during the hold"


def end_hold_in(writer: ServiceWriter, state: Object) -> list[str]:
    """Take the hold's steps towards this state. Returns what the user should know of them."""
    key, knative = writer.plan.workload.key, writer.plan.knative
    serving = writer.look()
    for attempts_left in reversed(range(_ROUNDS)):
        parts = writer.look()
        is_first_write = parts.hold != writer.mark
        drifted = is_first_write and writer.plan.defaults.drifted
        writer.follow(old_state.plan_towards(state, key, parts, knative, drifted))
        try:
            steps.back(writer)
            break
        except Stale:
            hold = writer.target.parts(key).hold
            if not hold:
                break
            if not attempts_left or hold != writer.mark:
                raise
    with contextlib.suppress(KnopsError):
        if managers := state.get("managedFields"):
            writer.change(writer.kind, key.name, lambda obj: obj["metadata"].update(managedFields=managers))
        writer.briefly(waits.UNDO_SECONDS, lambda now: not now.is_not_owned and not now.hold)
    labels = writer.plan.numbering.labels
    names = dict.fromkeys(target["revision"] for target in serving.served)
    relabelled = [name for name in names if name in labels and labels[name] != serving.generation_labels.get(name)]
    return [f"{name} had to get a new generation label, so its pods restart one by one" for name in relabelled]


def _staying(added: list[str]) -> list[str]:
    return [f"What this run added stays, with no traffic: Revision {', '.join(added)}"] if added else []
