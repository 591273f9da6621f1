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
from .._plan import metadata, readiness
from .._plan.compare import Defaults
from .._plan.decide import plan
from .._plan.plan import Order
from .._plan.site import Site
from . import configuration, head, revisions, route, waits
from .work import Stale, Work

_SECONDS = 120
_LATEST_SECONDS = 20
_ROUNDS = 3


def after_failure(failed: Work) -> str:
    """Clean up, and say what state the Service is left in."""
    work = replace(failed, stop=threading.Event(), started=time.monotonic(), seconds=_SECONDS)
    workload = work.plan.workload
    try:
        if work.plan.order is Order.UPDATE:
            revisions.shelve_added(work)
        if work.plan.order is not Order.HOLD:
            return ""
        for kind in (kinds.CONFIGURATION, kinds.SERVICE):
            work.target.mirror.refresh(kind, workload.namespace, workload.name)
        if work.look().hold != work.mark:
            return ""
        if work.old_state is None:
            return "It stays held, with no new traffic; the next import finishes it."
        for attempts_left in reversed(range(_ROUNDS)):
            try:
                _give_back(work, work.old_state)
                break
            except Stale:
                if not work.target.site(workload).hold:
                    break
                if not attempts_left or work.target.site(workload).hold != work.mark:
                    raise
    except KnopsError as error:
        return f"It may still be held, and keeps serving what it did; run the import again to finish it. ({error})"
    return "It has its Configuration and its old traffic back."


def _give_back(work: Work, old: Object) -> None:
    site = work.look()
    workload = _old_workload(work.plan.workload, site, old)
    settings = replace(work.plan.settings, on_conflict="fail", start_pods=True, pin_digests=False)
    back = plan(workload, site, settings, Defaults(workload.template))
    # Exactly as it was, without a signature that would make others' labels ours.
    back.head = workload.manifest
    work.follow(back)
    configuration.take(work)
    route.pin(work)
    template = head.write_held(work)
    configuration.raise_generation(work, template)
    revisions.put(work)
    # The old Revisions are what they are: the Service goes back whether they are Ready or not.
    back.gradual = False
    waits.before_unparking(work)
    configuration.unpark(work, template)
    if workload.latest_ready:
        work.briefly(_LATEST_SECONDS, lambda now: not readiness.latest(back, now))
    head.release_hold(work)
    configuration.hand_over(work)
    revisions.shelve_guarded(work)
    with contextlib.suppress(KnopsError):
        work.briefly(_LATEST_SECONDS, lambda now: not now.is_not_owned)


def _old_workload(new: Workload, site: Site, old: Object) -> Workload:
    template = dig(old, "spec", "template")
    if not isinstance(dig(template, "spec"), dict):
        raise KnopsError(f"the annotation {names.UNDO} of its Configuration was edited.")
    identity = {key: new.manifest["metadata"][key] for key in ("name", "namespace")}
    meta = identity | {section: old.get(section) or {} for section in metadata.SECTIONS}
    manifest = {"apiVersion": new.manifest["apiVersion"], "kind": new.kind, "metadata": meta, "spec": old["spec"]}
    ready, created = old.get("latestReady"), old.get("latestCreated")
    kept = [clean.revision(site.revisions[name]) for name in dict.fromkeys((ready, created)) if name in site.revisions]
    if created not in site.revisions:
        own = template.get("metadata") or {}
        name = own.get("name") or names.generated_name(new.name, site.generation + 1)
        labels, annotations = own.get("labels") or {}, own.get("annotations") or {}
        kept.append(Revision(name, 1, template["spec"], labels, annotations, name_guessed="name" not in own))
    return Workload(manifest, kept, 1, kept[-1].name, ready if ready in site.revisions else None)
