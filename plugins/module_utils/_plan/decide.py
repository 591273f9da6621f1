# SPDX-License-Identifier: GPL-3.0-or-later
"""Make a Plan from a workload and the target's state. Pure."""

from __future__ import annotations

from .._model import names
from .._model.bundle import Workload
from .._model.objects import Object, annotation, controls, dig, template_of
from . import compare, counter, matching, metadata, numbering, ownership, visibility
from .compare import Defaults
from .numbering import Numbering
from .ownership import Conflict
from .plan import Order, Plan, pinned_images, revision_changes, traffic_differs
from .settings import Settings
from .site import Site


def plan(source: Workload, site: Site, settings: Settings, defaults: Defaults) -> Plan:
    ownership.refuse_leaving(site, [revision.name for revision in source.revisions])
    matches = matching.match(source, site, settings, defaults)
    new_names = matching.target_names(source, site, matches, rename=settings.on_conflict == "rename")
    workload = matching.renamed(source, new_names)
    _refuse_conflicts(workload, site, settings, defaults, matches)
    found = {new_names.get(name, name): obj for name, obj in matches.found.items()}
    filled = {new_names.get(name, name): spec for name, spec in defaults.specs.items()}

    existing = site.head(workload.kind) or (None if site.is_parked else site.configuration)
    changes = compare.template_changes(workload, existing, defaults) if existing else []
    tail = numbering.tail_of(workload)
    kept = None if changes or not existing else counter.kept_numbers(workload, site, found, tail)
    shielded = visibility.needs_shield(workload, site)
    head = _head(workload, None if changes else existing, defaults, bool(existing), shielded)
    result = Plan(
        workload, site, settings, Order.HOLD, head, new_names, found, filled, tail, kept or Numbering({}, 0), changes
    )
    result.shielded, result.exposed = shielded, visibility.exposed(workload, site)
    if kept and _is_whole(workload, site):
        result.order = Order.UPDATE if _differs(result) else Order.NONE
    elif _is_plain(result):
        result.order, result.numbering = Order.PLAIN, Numbering({tail[0]: 1}, 1)
    elif not kept:
        counter.renumber(result)
    if result.order is not Order.NONE and (live := site.head(workload.kind)) and (manager := ownership.manager(live)):
        raise Conflict(
            f"{manager} manages the {workload.kind} at the target, and would undo the restore while it runs. "
            'Take it out of there first, or set on_conflict to "skip".'
        )
    return result


def _refuse_conflicts(
    workload: Workload, site: Site, settings: Settings, defaults: Defaults, matches: matching.Matches
) -> None:
    is_kin = any(controls(site.configuration, obj) for obj in matches.found.values()) or bool(
        site.configuration and not compare.template_changes(workload, site.configuration, defaults)
    )
    if strangers := ownership.strangers(workload, site, is_kin):
        raise Conflict(
            f"{'; '.join(strangers)}. Remove that, restore under another name with name_map, "
            'or set on_conflict to "skip".'
        )
    if matches.collisions and settings.on_conflict != "rename":
        reasons = [f"Revision {name} at the target {why}" for name, why in matches.foreign.items()]
        for name, ((what, has, wanted), *_more) in matches.differing.items():
            reasons.append(f"Revision {name} exists on the target with another {what} ({has}, the backup has {wanted})")
        raise Conflict(
            f'{"; ".join(reasons)}. Set on_conflict to "rename" to restore it under a new name, or to "skip".'
        )


def _head(workload: Workload, unchanged: Object | None, defaults: Defaults, exists: bool, shielded: bool) -> Object:
    manifest, template = workload.manifest, workload.template
    if unchanged:
        template = template_of(unchanged)
    elif defaults.template and (exists or workload.kind != "Service"):
        # Some defaults are filled in only on creation, and we write this template by an update.
        name = {"name": name} if (name := dig(template, "metadata", "name")) else {}
        own = {key: value for key, value in compare.template_metadata(defaults.template).items() if key != "name"}
        template = {"metadata": own | name, "spec": defaults.template["spec"]}
    stored = compare.pod(workload, (template if unchanged else defaults.template or template)["spec"])
    fingerprint = compare.fingerprint(workload.template["spec"], annotation(manifest, names.FINGERPRINT), stored)
    head = {**manifest, "spec": {**manifest["spec"], "template": template}}
    head = metadata.with_entries(head, "annotations", {names.FINGERPRINT: fingerprint})
    if shielded:
        head = metadata.with_entries(head, "labels", {names.VISIBILITY: visibility.CLUSTER_LOCAL})
    return metadata.signed(head)


def _is_whole(workload: Workload, site: Site) -> bool:
    if site.is_held or workload.kind != "Service":
        return not site.is_held
    return controls(site.service, site.configuration) and (site.route is None or controls(site.service, site.route))


def _differs(result: Plan) -> bool:
    existing = result.site.head(result.workload.kind) or {}
    return bool(
        result.missing
        or result.exposed
        or metadata.differences(existing, result.head)
        or traffic_differs(result.workload, existing)
        or any(revision_changes(result, name) for name in result.numbering.labels)
    )


def _is_plain(result: Plan) -> bool:
    workload, site, revision = result.workload, result.site, result.workload.revisions[0]
    own = compare.template_metadata(workload.template)
    return (
        result.is_service
        and not (site.service or site.configuration or site.route or site.revisions or result.found)
        and (len(workload.revisions), workload.generation) == (1, 1)
        and not site.find(names.generated_name(workload.name, 2))
        and revision.name == own.get("name", names.generated_name(workload.name, 1))
        and (revision.spec, revision.labels) == (workload.template["spec"], own.get("labels", {}))
        and metadata.authored(revision.annotations) == own.get("annotations", {})
        and not (pinned_images(revision, result.settings) or result.renamed)
        and result.settings.start_pods
    )
