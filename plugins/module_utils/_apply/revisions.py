# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes to Revisions."""

from __future__ import annotations

from functools import partial

from .._bundle import clean
from .._cluster.kinds import REVISION
from .._model import names
from .._model.bundle import Revision
from .._model.objects import Object, controller, controls, template_of, uid
from .._plan import manifests, metadata
from .._plan.plan import is_left_pending, owner_labels
from .._plan.site import Site
from .work import Stale, Work


def put(work: Work) -> None:
    plan, labels = work.plan, work.plan.numbering.labels
    # From the top, so that no two ever share a label.
    for name in sorted({*plan.found, *plan.site.revisions}, key=lambda name: -labels[name]):
        work.change(REVISION, name, partial(_fit, work))
    for revision in sorted(plan.missing, key=lambda revision: labels[revision.name]):
        _create(work, revision)


def _ties(work: Work, site: Site, name: str) -> dict[str, str]:
    plan = work.plan
    ties = owner_labels(plan.workload.name, site.service, site.configuration)
    return ties | {names.GENERATION: str(plan.numbering.labels[name])}


def _create(work: Work, revision: Revision) -> None:
    plan, site, name = work.plan, work.look(), revision.name
    if not work.holds and site.generation != plan.numbering.generation:
        raise Stale("somebody else changed it at the target while it was restored.")
    obj = manifests.revision(revision, plan.workload.namespace, plan.settings, plan.filled.get(name))
    meta, ties = obj["metadata"], _ties(work, site, name)
    # Nobody would ever collect an unrouted Revision that is "pending", or stop its pods.
    meta["labels"] |= ties | {names.ROUTING_STATE: "pending" if name in plan.routed | plan.guarded else "reserve"}
    if name in plan.routed and plan.is_service and site.route is None:
        # As Knative marks one that it makes for a Service. That spares its controller two writes.
        meta["labels"][names.ROUTING_STATE] = "active"
        meta["annotations"][names.ROUTES] = plan.workload.name
    if former := next((old for old, new in plan.renamed.items() if new == name), None):
        meta["annotations"][names.RENAMED_FROM] = former
    meta["ownerReferences"] = [manifests.owner_reference(site.configuration or {})]
    if plan.workload.sink_bound:
        obj["spec"] = manifests.with_sink_of(template_of(site.head(plan.workload.kind))["spec"], obj["spec"])
    work.create(REVISION, obj, lambda found: ties.items() <= metadata.entries(found, "labels").items())


def _fit(work: Work, obj: Object) -> None:
    """Adopt, renumber and relabel one that is there."""
    plan, site, meta = work.plan, work.look(), obj["metadata"]
    name = meta["name"]
    if uid(obj) != uid(plan.found.get(name) or plan.site.revisions[name]):
        raise Stale(f"Revision {name} was made again at the target while it was restored.")
    if not controls(site.configuration, obj):
        if controller(obj):
            raise Stale(f"Revision {name} got another owner at the target while it was restored.")
        meta["ownerReferences"] = [
            *(meta.get("ownerReferences") or []),
            manifests.owner_reference(site.configuration or {}),
        ]
    if name in plan.found:
        wanted, has = plan.workload.revision(name), clean.revision(obj)
        meta["labels"] |= wanted.labels
        meta["annotations"] |= {
            k: v for k, v in metadata.authored(wanted.annotations).items() if has.annotations.get(k) != v
        }
    meta["labels"] |= _ties(work, site, name)
    if name not in plan.routed | plan.guarded:
        _shelve(obj)


def _shelve(obj: Object) -> None:
    if is_left_pending(obj):
        obj["metadata"]["labels"][names.ROUTING_STATE] = "reserve"


def shelve_guarded(work: Work) -> None:
    for name in sorted(work.plan.guarded & work.look().revisions.keys()):
        work.change(REVISION, name, _shelve)


def shelve_added(work: Work) -> None:
    """After a failure: what we added for traffic that will not come."""
    for revision in work.plan.missing:
        if revision.name in work.look().revisions:
            work.change(REVISION, revision.name, _shelve)
