# SPDX-License-Identifier: GPL-3.0-or-later
"""The states in which a hold can end without the backup's: as the Service was before it, or as it stands."""

from __future__ import annotations

from dataclasses import replace

from ...._backup import clean
from ...._core import names
from ...._core.bundle import Revision, Workload
from ...._core.objects import SERVING, Key, Object, controls, dig, our_json, template_of
from ...._core.parts import ServiceParts
from ...._core.traffic import resolve, same_split
from ...drift import field_managers, metadata
from ...settings import Settings
from ...target.state import KnativeSettings
from . import manifests
from .compare import Defaults
from .decide import plan_service
from .service_plan import ServicePlan

_NOT_ITS_OWN = (names.CREATOR, names.LAST_MODIFIER, names.HOLD, names.UNDO)


def before_hold(parts: ServiceParts, kind: str) -> Object | None:
    """None where nothing was serving, or where a killed import could not note it."""
    existing = parts.of_kind(kind)
    if parts.hold:
        noted = our_json(parts.configuration, names.UNDO, dict)
        return noted if isinstance(dig(noted, "spec", "template", "spec"), dict) else None
    if existing is None or (kind == "Service" and not controls(existing, parts.configuration)):
        return None
    return _state(existing, existing["spec"], parts.latest_ready, parts.template_revision)


def as_it_stands(parts: ServiceParts, kind: str) -> Object:
    """The template that it has now, with the traffic that it serves now."""
    existing = parts.of_kind(kind) or {}
    template = manifests.unparked(template_of(existing))
    created = parts.template_revision if template == template_of(parts.configuration) else None
    spec = existing["spec"] | {"template": template}
    heading_for = resolve(spec.get("traffic") or [], parts.latest_ready or "")
    # Traffic may go on following the latest Revision only if no newer one is about to become that.
    is_settled = created == parts.latest_ready and same_split(heading_for, parts.served)
    if parts.served and not is_settled:
        spec["traffic"] = manifests.pinned_traffic(parts.served)
    return _state(existing, spec, parts.latest_ready, created)


def _state(existing: Object, spec: Object, latest_ready: str | None, latest_created: str | None) -> Object:
    annotations = metadata.entries(existing, "annotations")
    return {
        "labels": metadata.entries(existing, "labels"),
        "annotations": {key: value for key, value in annotations.items() if key not in _NOT_ITS_OWN},
        "managedFields": field_managers.entries(existing),
        "spec": spec,
        "latestReady": latest_ready,
        "latestCreated": latest_created,
    }


def plan_towards(state: Object, key: Key, parts: ServiceParts, knative: KnativeSettings, drifted: bool) -> ServicePlan:
    workload = _workload(state, key, parts)
    plan = plan_service(
        workload, parts, Settings(pin_digests=False), Defaults(workload.template, drifted=drifted), knative
    )
    # Exactly as it was, without a signature that would make others' labels ours.
    return replace(plan, manifest=workload.manifest, final_manifest=workload.manifest)


def _workload(state: Object, key: Key, parts: ServiceParts) -> Workload:
    meta: Object = {"name": key.name, "namespace": key.namespace}
    meta |= {section: state.get(section) or {} for section in metadata.SECTIONS}
    manifest = {"apiVersion": SERVING, "kind": key.kind, "metadata": meta, "spec": state["spec"]}
    ready, created = str(state.get("latestReady")), str(state.get("latestCreated"))
    template_meta = dig(state, "spec", "template", "metadata") or {}
    if created not in parts.revisions and template_meta.get("name") in parts.revisions:
        created = template_meta["name"]
    revisions = [clean.revision(parts.revisions[n]) for n in dict.fromkeys((ready, created)) if n in parts.revisions]
    if created not in parts.revisions:
        revisions.append(
            Revision(
                name=template_meta.get("name") or names.generated_name(key.name, parts.generation + 1),
                generation=1,
                spec=state["spec"]["template"]["spec"],
                labels=template_meta.get("labels") or {},
                annotations=template_meta.get("annotations") or {},
                name_guessed="name" not in template_meta,
            )
        )
    return Workload(manifest, revisions, 1, revisions[-1].name, ready if ready in parts.revisions else None)
