# SPDX-License-Identifier: GPL-3.0-or-later
"""The objects that a restore writes."""

from __future__ import annotations

import json

from ...._core import image_names, names
from ...._core.bundle import Revision
from ...._core.objects import SERVING, Object, containers, dig, uid
from ...._kinds.sink_binding import without_sink
from ...drift import metadata
from ...settings import Settings
from . import compare
from .service_plan import pinned_images


def owner_reference(owner: Object) -> Object:
    kind, name = owner["kind"], owner["metadata"]["name"]
    flags = {"controller": True, "blockOwnerDeletion": True}
    return {"apiVersion": SERVING, "kind": kind, "name": name, "uid": uid(owner), **flags}


def parked(template: Object, generation: int) -> Object:
    """A template from which Knative cannot make a Revision: a label's value may not hold spaces."""
    own = {key: value for key, value in compare.template_metadata(template).items() if key != "name"}
    own["labels"] = own.get("labels", {}) | {names.PARKED: f"held by an import, step {generation}"}
    return {"metadata": own, "spec": template["spec"]}


def unparked(template: Object) -> Object:
    labels = metadata.entries(template, "labels")
    return metadata.with_entries(template, "labels", {names.PARKED: None}) if names.PARKED in labels else template


def parked_configuration(manifest: Object, annotations: dict[str, str]) -> Object:
    meta = {
        "name": manifest["metadata"]["name"],
        "namespace": manifest["metadata"]["namespace"],
        "annotations": annotations,
    }
    # The Service's labels, since a policy may require some.
    meta["labels"] = metadata.entries(manifest, "labels")
    spec = {"template": parked(manifest["spec"]["template"], 1)}
    return {"apiVersion": SERVING, "kind": "Configuration", "metadata": meta, "spec": spec}


def revision(wanted: Revision, namespace: str, settings: Settings, filled: Object | None = None) -> Object:
    """A Revision that has no owner yet. Its annotations say how to get the author's back."""
    spec, annotations = wanted.spec, dict(wanted.annotations)
    if fingerprint := compare.fingerprint(spec, annotations.pop(names.FINGERPRINT, ""), filled):
        annotations[names.FINGERPRINT] = fingerprint
    if pins := pinned_images(wanted, settings):
        annotations[names.UNPINNED] = json.dumps(image_names.of(spec))
        spec = image_names.replaced(spec, pins)
    if not settings.start_pods:
        own = {key: annotations.pop(key) for key in names.INITIAL_SCALE if key in annotations}
        annotations |= {names.OWN_INITIAL_SCALE: json.dumps(own), names.INITIAL_SCALE[0]: "0"}
    meta = {"name": wanted.name, "namespace": namespace, "labels": dict(wanted.labels), "annotations": annotations}
    return {"apiVersion": SERVING, "kind": "Revision", "metadata": meta, "spec": spec}


def with_sink_of(template: Object, plain: Object) -> Object:
    """A pod spec with what the target's SinkBinding has injected into the template."""
    spec: Object = without_sink(plain)
    bare = without_sink(template)
    holders = [(spec, template, bare, "volumes")]
    for container in containers(spec):
        holders += [(container, containers(template)[0], containers(bare)[0], key) for key in ("env", "volumeMounts")]
    for holder, injected, own, key in holders:
        if extra := [entry for entry in injected.get(key) or [] if entry not in (own.get(key) or [])]:
            holder[key] = [*(holder.get(key) or []), *extra]
    return spec


def adopted_metadata(service: Object, configuration: Object) -> Object:
    """What Knative wants on a Service's Configuration. Setting all of it saves the controller a write."""
    name = service["metadata"]["name"]
    left_out = (names.LAST_APPLIED, names.HOLD, *names.ROLLOUT_DURATION)
    annotations = {key: value for key, value in metadata.entries(service, "annotations").items() if key not in left_out}
    routes = {name, *filter(None, metadata.entries(configuration, "annotations").get(names.ROUTES, "").split(","))}
    others = [ref for ref in dig(configuration, "metadata", "ownerReferences") or [] if not ref.get("controller")]
    return {
        "labels": metadata.entries(service, "labels") | {names.SERVICE: name, names.SERVICE_UID: uid(service)},
        "annotations": annotations | {names.ROUTES: ",".join(sorted(routes))},
        "ownerReferences": [*others, owner_reference(service)],
    }


def pinned_traffic(split: list[Object]) -> list[Object]:
    """A Route's targets by name. In mid-rollout a tag stands on two Revisions; the newer, listed last, keeps it."""
    last = {target["tag"]: index for index, target in enumerate(split) if target["tag"]}
    return [
        {"revisionName": target["revision"], "percent": target["percent"], "latestRevision": False}
        | ({"tag": target["tag"]} if last.get(target["tag"]) == index else {})
        for index, target in enumerate(split)
    ]
