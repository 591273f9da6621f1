# SPDX-License-Identifier: GPL-3.0-or-later
"""traffic: latest. Promote the code that is the latest Ready one, without the source's split and tags."""

from __future__ import annotations

from dataclasses import replace

from ..._core import names
from ..._core.bundle import Bundle, Revision, Workload
from ..._core.objects import Key, Object, key_of
from ..._references import edges, graph
from .. import history


def only(bundle: Bundle) -> Bundle:
    """The input is not changed. A Revision that a Route of no Service names stays, as that Route does."""
    routed = {key for obj in bundle.objects if obj["kind"] == "Route" for key in edges.points_at(obj)}
    workloads = [_latest(workload, routed) for workload in bundle.workloads]
    needed = graph.still_needed(bundle, workloads)
    return replace(bundle, workloads=workloads, objects=[obj for obj in bundle.objects if key_of(obj) in needed])


def _latest(workload: Workload, routed: set[Key]) -> Workload:
    latest = workload.revision(workload.latest_ready or workload.latest_created)
    spec = dict(workload.manifest["spec"])
    if latest.name != workload.latest_created:
        spec["template"] = _template_of(latest, workload.name)
    if workload.kind == "Service":
        spec["traffic"] = [{"latestRevision": True, "percent": 100}]
    older = [r for r in workload.revisions if r.generation < latest.generation]
    return replace(
        workload,
        manifest=workload.manifest | {"spec": spec},
        revisions=[*(r for r in older if workload.key._replace(kind="Revision", name=r.name) in routed), latest],
        generation=workload.generation if latest.name == workload.latest_created else latest.generation,
        latest_created=latest.name,
        private_tags=[tag for tag in workload.private_tags if not tag],
    )


def _template_of(revision: Revision, configuration: str) -> Object:
    annotations = {key: value for key, value in revision.annotations.items() if not key.startswith(names.OURS)}
    name = None if history.number_in(revision.name, configuration) else revision.name
    metadata = {"name": name, "labels": revision.labels, "annotations": annotations}
    metadata = {field: value for field, value in metadata.items() if value}
    return {"metadata": metadata, "spec": revision.spec} if metadata else {"spec": revision.spec}
