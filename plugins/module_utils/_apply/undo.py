# SPDX-License-Identifier: GPL-3.0-or-later
"""Give a Service back its Configuration and its old traffic: the hold order again, towards the old state."""

from __future__ import annotations

import contextlib
import threading
import time
from dataclasses import replace

from .._bundle import clean
from .._cluster import kinds
from .._errors import KnopsError
from .._model import names
from .._model.bundle import Revision, Workload
from .._model.objects import Object, dig
from .._model.parts import ServiceParts
from .._plan import metadata
from .._plan.compare import Defaults
from .._plan.decide import plan_service
from .._plan.service_plan import Order
from .._plan.settings import OnConflict
from . import revisions, steps, waits
from .writer import ServiceWriter, Stale

_SECONDS = 120
_ROUNDS = 3


def after_failure(failed: ServiceWriter) -> str | None:
    """Clean up, and say what state the Service is left in."""
    writer = replace(
        failed, run=replace(failed.run, stop=threading.Event()), started=time.monotonic(), seconds=_SECONDS
    )
    workload = writer.plan.workload
    try:
        if writer.plan.order is Order.UPDATE:
            revisions.reserve_added(writer)
        if writer.plan.order is not Order.HOLD:
            return None
        for kind in (kinds.CONFIGURATION, kinds.SERVICE):
            writer.target.cache.refresh(kind, workload.namespace, workload.name)
        if writer.look().hold != writer.mark:
            return None
        if writer.old_state is None:
            return "It stays held, with no new traffic; the next import finishes it."
        for attempts_left in reversed(range(_ROUNDS)):
            try:
                _give_back(writer, writer.old_state)
                break
            except Stale:
                if not writer.target.parts(workload.key).hold:
                    break
                if not attempts_left or writer.target.parts(workload.key).hold != writer.mark:
                    raise
    except KnopsError as error:
        return f"It may still be held, and keeps serving what it did; run the import again to finish it. ({error})"
    return "It has its Configuration and its old traffic back."


def _give_back(writer: ServiceWriter, old: Object) -> None:
    parts, plan = writer.look(), writer.plan
    workload = _old_workload(plan.workload, parts, old)
    settings = replace(plan.settings, on_conflict=OnConflict.FAIL, start_pods=True, pin_digests=False)
    back = plan_service(workload, parts, settings, Defaults(workload.template), plan.knative)
    # Exactly as it was, without a signature that would make others' labels ours.
    writer.follow(replace(back, manifest=workload.manifest))
    steps.back(writer)
    with contextlib.suppress(KnopsError):
        writer.briefly(waits.UNDO_SECONDS, lambda now: not now.is_not_owned)


def _old_workload(new: Workload, parts: ServiceParts, old: Object) -> Workload:
    template = dig(old, "spec", "template")
    if not isinstance(dig(template, "spec"), dict):
        raise KnopsError(f"the annotation {names.UNDO} of its Configuration was edited.")
    identity = {key: new.manifest["metadata"][key] for key in ("name", "namespace")}
    meta = identity | {section: old.get(section) or {} for section in metadata.SECTIONS}
    manifest = {"apiVersion": new.manifest["apiVersion"], "kind": new.kind, "metadata": meta, "spec": old["spec"]}
    ready, created = str(old.get("latestReady")), str(old.get("latestCreated"))
    kept = [
        clean.revision(parts.revisions[name]) for name in dict.fromkeys((ready, created)) if name in parts.revisions
    ]
    if created not in parts.revisions:
        own = template.get("metadata") or {}
        name = own.get("name") or names.generated_name(new.name, parts.generation + 1)
        labels, annotations = own.get("labels") or {}, own.get("annotations") or {}
        kept.append(Revision(name, 1, template["spec"], labels, annotations, name_guessed="name" not in own))
    return Workload(manifest, kept, 1, kept[-1].name, ready if ready in parts.revisions else None)
