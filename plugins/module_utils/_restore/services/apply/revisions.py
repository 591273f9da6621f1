# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes to Revisions."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ...._backup import clean
from ...._cluster.errors import ApiError
from ...._core import names
from ...._core.bundle import Revision
from ...._core.objects import Object, controller, controls, dig, key_of, template_of, uid
from ...._core.parts import ServiceParts
from ...._kinds.api import REVISION
from ...drift import metadata
from ..plan import manifests
from ..plan.service_plan import is_left_pending, owner_labels
from . import service
from .writer import ServiceWriter, Stale


def put(writer: ServiceWriter) -> None:
    plan, labels = writer.plan, writer.plan.numbering.labels
    # From the top, so that no two ever share a label.
    for name in sorted({*plan.found, *plan.parts.revisions}, key=lambda name: -labels[name]):
        writer.change(REVISION, name, partial(_fit, writer))
    if not plan.numbering.revisions_first:
        create_missing(writer)


def create_missing(writer: ServiceWriter) -> None:
    plan = writer.plan
    for revision in sorted(plan.missing, key=lambda revision: plan.numbering.labels[revision.name]):
        _create(writer, revision)
    writer.needed = plan.routed & plan.numbering.labels.keys()


def _ties(writer: ServiceWriter, parts: ServiceParts, name: str) -> dict[str, str]:
    plan = writer.plan
    ties = owner_labels(plan.workload.name, parts.service, parts.configuration)
    return ties | {names.GENERATION: str(plan.numbering.labels[name])}


def _create(writer: ServiceWriter, revision: Revision) -> None:
    plan, parts, name = writer.plan, writer.look(), revision.name
    if not writer.holds and parts.generation != plan.numbering.generation:
        raise Stale("somebody else changed it at the target while it was restored.")
    settings = replace(plan.settings, start_pods=plan.starts_pod(name))
    obj = manifests.revision(
        revision, plan.workload.namespace, settings, plan.defaults.specs.get(plan.backup_name(name))
    )
    meta, ties = obj["metadata"], _ties(writer, parts, name)
    # Nobody would ever collect an unrouted Revision that is "pending", or stop its pods.
    meta["labels"] |= ties | {names.ROUTING_STATE: "pending" if name in plan.routed | plan.kept_pending else "reserve"}
    if name in plan.routed and plan.is_service and parts.route is None:
        # As Knative marks one that it makes for a Service. That spares its controller two writes.
        meta["labels"][names.ROUTING_STATE] = "active"
        meta["annotations"][names.ROUTES] = plan.workload.name
    if former := next((old for old, new in plan.renamed.items() if new == name), None):
        meta["annotations"].setdefault(names.RENAMED_FROM, former)
    meta["ownerReferences"] = [manifests.owner_reference(parts.configuration or {})]
    if plan.workload.sink_bound and not revision.without_sink:
        obj["spec"] = manifests.with_sink_of(template_of(parts.of_kind(plan.workload.kind))["spec"], obj["spec"])
    writer.create(REVISION, obj, lambda found: ties.items() <= metadata.entries(found, "labels").items())


def _fit(writer: ServiceWriter, obj: Object) -> None:
    """Adopt, renumber and relabel one that is there."""
    plan, parts, meta = writer.plan, writer.look(), obj["metadata"]
    name = meta["name"]
    if uid(obj) != uid(plan.found.get(name) or plan.parts.revisions[name]):
        raise Stale(f"Revision {name} was made again at the target while it was restored.")
    if not controls(parts.configuration, obj):
        if controller(obj):
            raise Stale(f"Revision {name} got another owner at the target while it was restored.")
        meta["ownerReferences"] = [
            *(meta.get("ownerReferences") or []),
            manifests.owner_reference(parts.configuration or {}),
        ]
    if name in plan.found:
        wanted, has = plan.workload.revision(name), clean.revision(obj)
        meta["labels"] |= wanted.labels
        meta["annotations"] |= {
            k: v for k, v in metadata.authored(wanted.annotations).items() if has.annotations.get(k) != v
        }
    meta["labels"] |= _ties(writer, parts, name)
    if name not in plan.routed | plan.kept_pending:
        _reserve(obj)


def _reserve(obj: Object) -> None:
    if is_left_pending(obj):
        obj["metadata"]["labels"][names.ROUTING_STATE] = "reserve"


def reserve_kept_pending(writer: ServiceWriter) -> None:
    for name in sorted(writer.plan.kept_pending & writer.look().revisions.keys()):
        writer.change(REVISION, name, _reserve)


def remove_created(writer: ServiceWriter, counter_moved: bool) -> list[str]:
    """After a failure: delete what this run has added for traffic that will not come. Returns those that stay."""
    parts = writer.look()
    in_use = {target.get("revisionName") for target in dig(parts.route, "spec", "traffic") or []}
    in_use |= {*(target["revision"] for target in parts.served), parts.latest_ready}
    if service.edited_traffic(writer, parts):
        in_use |= {target.get("revisionName") for target in dig(parts.service, "spec", "traffic") or []}
    staying = []
    for name, known in sorted(writer.created.items()):
        revision = parts.find(name)
        if revision is None or uid(revision) != known:
            continue
        if counter_moved or name in in_use or not _delete(writer, revision):
            writer.change(REVISION, name, _reserve)
            staying.append(name)
    return staying


def _delete(writer: ServiceWriter, revision: Object) -> bool:
    key = key_of(revision)
    try:
        writer.target.cluster.delete(REVISION, key.namespace, key.name, uid=uid(revision))
    except ApiError as error:
        if error.is_refusal:
            return False
        raise
    writer.target.cache.note(REVISION, revision, deleted=True)
    return True
