# SPDX-License-Identifier: GPL-3.0-or-later
"""The Export that `kn service export` writes and `kn service import` reads."""

from __future__ import annotations

from ..._core import names, shapes
from ..._core.bundle import Bundle, Revision, Workload
from ..._core.errors import KnopsError
from ..._core.objects import SERVING, Object, dig, key_of
from ..._kinds import schema
from . import lossy
from .format import Format, Found, Writer, number_in_order

API_VERSION = "client.knative.dev/v1alpha1"
KIND = "Export"
ADVICE = """\
Import it with: kn service import FILE --namespace NAMESPACE
kn cannot set the generation: a later deploy fails where its generated name is that of a Revision in this file.
Deploy again until it is past them. While the template's pod starts, its share may go to an older Revision.
kn_import reads this file too, and has neither limit."""

_EXPORT: Object = {"metadata": {"namespace": shapes.NAMESPACE}, "spec!": {"service!": dict, "revisions": [dict]}}


def claims(document: Object) -> bool:
    return document.get("kind") == KIND and str(document.get("apiVersion")).startswith("client.knative.dev/")


def subject(export: Object) -> Object | None:
    meta = dig(export, "spec", "service", "metadata")
    if not isinstance(meta, dict):
        return None
    namespace = meta.get("namespace") or dig(export, "metadata", "namespace")
    return {"apiVersion": SERVING, "kind": "Service", "metadata": {**meta, "namespace": namespace}}


def read(export: Object, place: str, warnings: list[str]) -> list[Found]:
    shapes.check(export, _EXPORT, place)
    service, revisions = export["spec"]["service"], export["spec"].get("revisions", [])
    found = [Found(service, f"{place}, spec.service")]
    found += [Found(revision, f"{place}, spec.revisions[{index}]") for index, revision in enumerate(revisions)]
    for obj, where in found:
        obj.update(apiVersion=SERVING, kind="Service" if obj is service else "Revision")
        schema.check(obj, where)
    name = service["metadata"]["name"]
    if namespace := service["metadata"].get("namespace") or export.get("metadata", {}).get("namespace"):
        for obj, _where in found:
            obj["metadata"]["namespace"] = namespace
    for revision in revisions:
        revision["metadata"].setdefault("labels", {})[names.CONFIGURATION] = name
    number_in_order(revisions, name)
    if not service["spec"].get("traffic"):
        warnings.append(_no_traffic(name, revisions))
    mentioned = [target.get("revisionName") for target in service["spec"].get("traffic", [])]
    if not (revisions or any(mentioned) or dig(service, "spec", "template", "metadata", "name")):
        warnings.append(f"{name}: the export names no Revision, so the template's may get another name than it had.")
    return found


def _no_traffic(name: str, revisions: list[Object]) -> str:
    """kn writes the traffic only where it finds more than one Revision."""
    if revisions:
        return (
            f"{name}: kn leaves out the traffic of a Service with one Revision; "
            "the template's Revision gets all of it, and any tags are lost."
        )
    return (
        f"{name}: the export has no traffic, which kn leaves out for a Service with one Revision, and for any Service "
        "without --with-revisions; the template's Revision gets all of it, and any tags are lost."
    )


def write(bundle: Bundle, warnings: list[str]) -> Object:
    if len(bundle.workloads) != 1:
        raise KnopsError(
            f"A file of format kn holds one Service, and {len(bundle.workloads)} are selected",
            "select one, or set layout to tree",
        )
    (workload,) = bundle.workloads
    if workload.kind != "Service":
        raise KnopsError(f"kn cannot import {workload.key}, which no Service owns", "exclude it, or use format bundle")
    lossy.check(workload, "kn", warnings)
    if bundle.objects:
        left = ", ".join(str(key_of(obj)) for obj in bundle.objects)
        warnings.append(f"{workload.title}: format kn has no room for {left}; create them before the import.")
    service = lossy.final(workload)
    # kn refuses a namespace other than the one that it imports into, and ignores the Export's own.
    service["metadata"] = {field: value for field, value in service["metadata"].items() if field != "namespace"}
    service["spec"]["traffic"] = workload.targets
    if workload.has_latest_target and workload.latest_ready not in (None, workload.latest_created):
        service["spec"]["traffic"] = lossy.pinned_traffic(workload)
        warnings.append(
            f"{workload.title}: {workload.latest_created} was not Ready, so the traffic that follows the latest "
            f"Revision is pinned to {workload.latest_ready}."
        )
    older = [_revision(r, workload) for r in workload.revisions if r.name != workload.latest_created]
    return {
        "apiVersion": API_VERSION,
        "metadata": {"namespace": workload.namespace} if workload.namespace else {},
        "spec": {"service": service, "revisions": older},
        # Last, so that a file that was cut short is no Export.
        "kind": KIND,
    }


def _revision(revision: Revision, workload: Workload) -> Object:
    obj = {"apiVersion": SERVING, "kind": "Revision", **lossy.template(revision)}
    # No generation label: the deploy that reached it would reuse this Revision, and serve old code without a word.
    obj["metadata"]["labels"] = {
        **revision.labels,
        names.SERVICE: workload.name,
        names.CONFIGURATION: workload.name,
        names.ROUTING_STATE: "reserve",
    }
    return obj


FORMAT = Format("kn", Writer(KIND, write, lambda _document: ADVICE), claims, unpack=read, subject=subject)
