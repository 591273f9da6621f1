# SPDX-License-Identifier: GPL-3.0-or-later
"""PersistentVolumeClaims, and the StatefulSets that make their own."""

from __future__ import annotations

from .._core.objects import Object, dig, key_of
from .._core.problem import Effect, Problem
from . import api
from .handler import Handler


class VolumeClaim(Handler):
    include = "volumeclaims"
    kind = api.VOLUME_CLAIM
    prunable = False

    def is_portable(self, raw: Object) -> bool:
        return True

    def clean(self, cleaned: Object, raw: Object) -> None:
        for binding in ("volumeName", "dataSource", "dataSourceRef"):
            (cleaned.get("spec") or {}).pop(binding, None)

    def updated(self, found: Object, wanted: Object) -> Object:
        return {"spec": found["spec"] | wanted["spec"]}


class StatefulSet(Handler):
    def cautions(self, obj: Object, original: Object) -> list[Problem]:
        if not dig(obj, "spec", "volumeClaimTemplates"):
            return []
        cause = f"The data of {key_of(obj)} does not move: the target gets new, empty volumes"
        return [
            Problem(
                "volume-data-stays", Effect.BY_HAND, cause, "Restore it with the application's own tools", key_of(obj)
            )
        ]
