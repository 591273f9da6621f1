# SPDX-License-Identifier: GPL-3.0-or-later
"""The annotations fit in what Kubernetes allows, also with those that the import and Knative add."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.objects import Key, Object
from ..._core.problem import Effect, Problem
from ..drift import metadata
from ..plan.import_plan import ImportPlan
from ..target.target import Target


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    for service in plan.changing:
        key, existing = service.workload.key, service.parts.of_kind(service.workload.kind)
        sets = [_final(existing, service.manifest), *(revision.annotations for revision in service.missing)]
        yield from _too_large(key, max(sets, key=metadata.annotations_size))
    for key, obj in plan.objects.items():
        if obj.outcome.is_write:
            yield from _too_large(key, _final(obj.found, obj.manifest))


def _final(found: Object | None, manifest: Object) -> dict[str, str]:
    return metadata.merged(found or {}, manifest)["annotations"]


def _too_large(key: Key, annotations: dict[str, str]) -> Iterator[Problem]:
    if not metadata.annotations_fit(annotations):
        largest = max(annotations, key=lambda name: len(annotations[name]))
        yield Problem(
            "annotations-too-large",
            Effect.FAILS,
            f"{key}: its annotations take {metadata.annotations_size(annotations):,} bytes, and only "
            f"{metadata.ANNOTATIONS_ROOM:,} leave room for those that the import and the target add",
            f"Shorten or remove the largest, {largest}, at the source or with patches",
            key,
        )
