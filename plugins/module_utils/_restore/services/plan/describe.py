# SPDX-License-Identifier: GPL-3.0-or-later
"""A plan in words."""

from __future__ import annotations

from ...._backup import deployed_by
from ...._core import image_names
from ...._core.objects import controls
from ...._core.traffic import same_split, split
from ...drift import metadata, ownership, record
from ...drift.comparison import traffic_differs
from ...drift.conflict import overwritten, taken_from
from .service_plan import Order, ServicePlan, has_min_scale, pinned_images, revision_changes

RECORD = "record its origin, and which tool deploys it"


def changes(plan: ServicePlan) -> list[str]:
    if plan.order is Order.NONE:
        return []
    if plan.only_record and plan.order is Order.UPDATE:
        return [RECORD]
    parts, workload = plan.parts, plan.workload
    existing = parts.of_kind(workload.kind)
    lines = ["finish what an interrupted import left"] if parts.is_held else []
    lines += [] if existing else [f"create {workload.kind} {workload.name}"]
    for part in (parts.configuration, parts.route):
        if part and plan.is_service and not parts.is_held and not controls(parts.service, part):
            lines.append(f"adopt {part['kind']} {workload.name}")
    lines += [f"rename Revision {old} to {new}" for old, new in plan.renamed.items()]
    for revision in plan.missing:
        runs = image_names.of(image_names.replaced(revision.spec, pinned_images(revision, plan.settings)))
        lines.append(f"create Revision {revision.name} ({', '.join(runs)})")
    for name in plan.numbering.labels:
        differences = revision_changes(plan, name)
        if any(change.field == "owner" for change in differences):
            lines.append(f"adopt Revision {name}")
        else:
            lines += [f"Revision {name} {change.line}" for change in differences if change.new]
    if existing:
        edits = [*metadata.differences(existing, plan.final_manifest), *plan.template_changes]
        lines += [change.line for change in edits]
        if plan.numbering.generation != parts.generation:
            lines.append(f"Configuration generation: {parts.generation} -> {plan.numbering.generation}")
    lines += [f"make {'the tag ' + tag if tag else 'the untagged address'} cluster-local" for tag in plan.exposed]
    traffic = plan.traffic(parts)
    if plan.is_service and (not same_split(traffic, parts.served) or traffic_differs(workload, existing or {})):
        lines.append(f"traffic: {split(parts.served) or '(none)'} -> {split(traffic)}")
    return lines


def cautions(plan: ServicePlan) -> list[str]:
    """What the user should know although it is as planned."""
    workload, found = plan.workload, list[str]()
    if plan.order is Order.NONE:
        return found
    if plan.changed_at_target:
        found.append(overwritten("it"))
    existing = plan.parts.of_kind(workload.kind)
    if origin := record.other_origin(existing, plan.settings.origin):
        found.append(f"it {taken_from(origin)}")
    if plan.parts.is_held and existing and (manager := ownership.manager(existing)):
        found.append(
            f"{manager} began to manage it during a hold, which this run ends. It may now put its own state back."
        )
    if plan.named_targets and existing is None and not deployed_by.recorded(workload.manifest):
        found.append(
            "the file does not say which tool deployed it, and its traffic names Revisions. Give the first deploy at "
            "the target a traffic block, and --force-conflicts if it is a server-side apply, as with Helm 4."
        )
    if plan.follows_latest and workload.latest_ready and (later := plan.latest_candidates[1:]):
        found.append(
            f"{', '.join(later)} was not Ready at the source, so {plan.latest_ready} serves as the latest. "
            "A newer Revision that gets Ready here takes that traffic."
        )
    if not plan.settings.start_pods:
        eager = [revision.name for revision in plan.missing if revision.name in plan.routed and has_min_scale(revision)]
        found += [f"{', '.join(eager)} starts pods anyway, by its min-scale."] if eager else []
    return found
