# SPDX-License-Identifier: GPL-3.0-or-later
"""A plan in words."""

from __future__ import annotations

import json

from .._model import images, names
from .._model.changes import Change
from .._model.objects import controls
from .._model.traffic import same_split, split
from . import metadata
from .plan import Order, Plan, has_min_scale, pinned_images, revision_changes, traffic_differs

_LONGEST_VALUE = 200


def line(change: Change) -> str:
    return f"{change.field}: {_value(change.old)} -> {_value(change.new)}"


def _value(value: object) -> str:
    text = "(none)" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."


def changes(plan: Plan) -> list[str]:
    if plan.order is Order.NONE:
        return []
    site, workload = plan.site, plan.workload
    existing = site.head(workload.kind)
    lines = ["finish what an interrupted import left"] if site.is_held else []
    lines += [] if existing else [f"create {workload.kind} {workload.name}"]
    for part in (site.configuration, site.route):
        if part and plan.is_service and not site.is_held and not controls(site.service, part):
            lines.append(f"adopt {part['kind']} {workload.name}")
    lines += [f"rename Revision {old} to {new}" for old, new in plan.renamed.items()]
    for revision in plan.missing:
        runs = images.of(images.replaced(revision.spec, pinned_images(revision, plan.settings)))
        lines.append(f"create Revision {revision.name} ({', '.join(runs)})")
    for name in plan.numbering.labels:
        differences = revision_changes(plan, name)
        if any(change.field == "owner" for change in differences):
            lines.append(f"adopt Revision {name}")
        else:
            lines += [f"Revision {name} {line(change)}" for change in differences if change.new]
    if existing:
        head = metadata.with_entries(plan.head, "labels", {names.VISIBILITY: ""}) if plan.shielded else plan.head
        lines += map(line, [*metadata.differences(existing, head), *plan.template_changes])
        if plan.numbering.generation != site.generation:
            lines.append(f"Configuration generation: {site.generation} -> {plan.numbering.generation}")
    lines += [f"make {'the tag ' + tag if tag else 'the untagged address'} cluster-local" for tag in plan.exposed]
    traffic = plan.traffic(site)
    if plan.is_service and (not same_split(traffic, site.served) or traffic_differs(workload, existing or {})):
        lines.append(f"traffic: {split(site.served) or '(none)'} -> {split(traffic)}")
    return lines


def cautions(plan: Plan) -> list[str]:
    """What the user should know although it is as planned."""
    workload, found = plan.workload, list[str]()
    if plan.order is Order.NONE:
        return found
    if plan.follows_latest and workload.latest_ready and (later := plan.tail[1:]):
        found.append(
            f"{', '.join(later)} was not Ready at the source, so {plan.tail[0]} serves as the latest. "
            "A newer Revision that gets Ready here takes that traffic."
        )
    if not plan.settings.start_pods:
        eager = [revision.name for revision in plan.missing if revision.name in plan.routed and has_min_scale(revision)]
        found += [f"{', '.join(eager)} starts pods anyway, by its min-scale."] if eager else []
    if workload.sink_bound and plan.missing and plan.site.service is None:
        found.append(
            "K_SINK was taken out of its Revisions. The target's SinkBinding sets it by making a new Revision, "
            "which gets only the traffic that follows the latest."
        )
    return found
