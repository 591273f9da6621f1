# SPDX-License-Identifier: GPL-3.0-or-later
"""Take from an object what ties it to one cluster, or to the tools that manage it there."""

from __future__ import annotations

import re

from .._core import image_names, names
from .._core.bundle import Revision, Workload
from .._core.objects import (
    SERVING_GROUP,
    Object,
    condition,
    containers,
    dig,
    generation_label,
    key_of,
    our_json,
    without_nulls,
)
from .._core.parts import ServiceParts
from .._kinds import api, handler_of, namespace, owners
from . import deployed_by

_KNATIVE_KEYS = {
    names.SERVICE,
    names.SERVICE_UID,
    names.CONFIGURATION,
    names.CONFIGURATION_UID,
    names.GENERATION,
    names.ROUTE,
    names.ROUTES,
    names.ROUTING_STATE,
    names.ROUTING_STATE_MODIFIED,
    names.KNATIVE + "lastPinned",
    names.LAST_APPLIED,
}
# With these, the target's own tools would prune the copy or fight over it.
_BOOKKEEPING = re.compile(
    r"argocd\.argoproj\.io/(instance|tracking-id|installation-id)$"
    r"|(kustomize|helm)\.toolkit\.fluxcd\.io/(name|namespace|checksum)$"
    r"|(kapp\.k14s\.io/(app|association|identity|original.*))$"
    r"|(applyset\.kubernetes\.io|configmanagement\.gke\.io|configsync\.gke\.io)/"
    r"|config\.k8s\.io/owning-inventory$"
    r"|velero\.io/(backup|restore)-name$"
    r"|(pv|volume|volume\.beta)\.kubernetes\.io/(bind-completed|bound-by-controller|storage-provisioner|selected-node)$"
    r"|openshift\.io/internal-registry-pull-secret-ref$"
    r"|kubernetes\.io/metadata\.name$|olm\.operatorgroup\.uid/"
    r"|[a-z.]+\.knative\.dev/(creator|lastModifier)$"
)
_ARGO_INSTANCE = "app.kubernetes.io/instance"


def written_by_argo(obj: Object) -> bool:
    entries = obj["metadata"].get("managedFields") or []
    # An import copies the source's entries without their time, and Argo CD has not written such a copy.
    real = [entry for entry in entries if entry.get("time") or "fieldsV1" not in entry]
    return any(entry.get("manager") in ("argocd-controller", "argocd-application-controller") for entry in real)


def _portable(entries: dict[str, str] | None) -> dict[str, str]:
    return {
        key: value
        for key, value in (entries or {}).items()
        if value is not None
        and key not in _KNATIVE_KEYS
        and not _BOOKKEEPING.match(key)
        and (not key.startswith(names.OURS) or key in names.PROVENANCE)
    }


def labels_of(obj: Object) -> dict[str, str]:
    kept = _portable(obj["metadata"].get("labels"))
    # Argo CD tracks by this common label unless it tracks by annotation.
    if written_by_argo(obj) and not dig(obj, "metadata", "annotations", "argocd.argoproj.io/tracking-id"):
        kept.pop(_ARGO_INSTANCE, None)
    return kept


def annotations_of(obj: Object) -> dict[str, str]:
    found = obj["metadata"].get("annotations") or {}
    kept = _portable(found)
    for theirs, ours in ((names.CREATOR, names.SOURCE_CREATOR), (names.LAST_MODIFIER, names.SOURCE_LAST_MODIFIER)):
        if found.get(theirs):
            kept.setdefault(ours, found[theirs])
    return kept


def manifest(obj: Object) -> Object:
    """The object as it can be sent to another cluster."""
    key = key_of(obj)
    meta = {"name": key.name, "namespace": key.namespace, "labels": labels_of(obj), "annotations": annotations_of(obj)}
    cleaned: Object = without_nulls({field: obj[field] for field in obj if field not in ("metadata", "status")})
    cleaned["metadata"] = meta
    if key.group == SERVING_GROUP and dig(cleaned, "spec", "template", "metadata") == {}:
        del cleaned["spec"]["template"]["metadata"]
    if key.group != SERVING_GROUP or key.kind not in ("Service", "Configuration", "Revision", "Route"):
        owners.note(cleaned, obj)
    handler_of(key).clean(cleaned, obj)
    if any(kind.has(key) for kind in api.ROLLING):
        _forget_restart(dig(cleaned, "spec", "template", "metadata") or {})
    meta[names.DEPLOYED_BY] = deployed_by.record(obj)
    cleaned["metadata"] = {field: value for field, value in meta.items() if value}
    return cleaned


def _forget_restart(template_metadata: Object) -> None:
    notes = template_metadata.get("annotations") or {}
    if notes.pop(names.RESTARTED_AT, None) and not notes:
        del template_metadata["annotations"]


def namespace_metadata(obj: Object) -> tuple[dict[str, str], dict[str, str]]:
    """The labels and the annotations that a namespace's author set."""
    return namespace.portable(labels_of(obj)), namespace.portable(annotations_of(obj))


def revision(obj: Object) -> Revision:
    """A Revision as its author wrote it: what an import changed in a copy is changed back. Generation 0 is unknown."""
    spec = without_nulls(obj["spec"])
    ready = condition(obj).get("status")
    kept = annotations_of(obj)
    own_scale = dig(obj, "metadata", "annotations", names.OWN_INITIAL_SCALE)
    if own_scale is not None:
        kept.pop(names.INITIAL_SCALE[0], None)
        kept.update(our_json(obj, names.OWN_INITIAL_SCALE, dict))
    unpinned = [image if isinstance(image, str) else "" for image in our_json(obj, names.UNPINNED, list)]
    return Revision(
        name=obj["metadata"]["name"],
        generation=generation_label(obj) or 0,
        spec=image_names.replaced(spec, unpinned) if unpinned else spec,
        labels=labels_of(obj),
        annotations=kept,
        digests=_digests(obj, spec),
        ready=None if ready is None else ready == "True",
    )


def as_workload(obj: Object, parts: ServiceParts) -> Workload:
    """Turns a Service of the target into a Workload with all its Revisions, whose references can be followed."""
    revisions = [revision(parts.revisions[name]) for name in sorted(parts.revisions)]
    newest = dig(parts.configuration, "status", "latestCreatedRevisionName") or ""
    return Workload(obj, revisions, parts.generation, newest, parts.latest_ready)


def _digests(obj: Object, spec: Object) -> list[str]:
    status = obj.get("status") or {}
    entries = [*(status.get("containerStatuses") or []), *(status.get("initContainerStatuses") or [])]
    resolved = {entry.get("name"): entry.get("imageDigest") or "" for entry in entries}
    # Old releases and Cloud Run give one digest, that of the only container.
    if not entries and len(containers(spec)) == 1:
        resolved = {containers(spec)[0].get("name"): status.get("imageDigest") or ""}
    digests = [
        image if "@" in image else resolved.get(container.get("name"), "")
        for container, image in zip(containers(spec), image_names.of(spec), strict=True)
    ]
    digests = [digest if image_names.PINNED.fullmatch(digest) else "" for digest in digests]
    return digests if any(digests) else []
