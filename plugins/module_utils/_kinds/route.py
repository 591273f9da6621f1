# SPDX-License-Identifier: GPL-3.0-or-later
"""Routes that no Service owns."""

from __future__ import annotations

from .._core.objects import SERVING_GROUP, Key, Object, dig, key_of
from .handler import Handler
from .renaming import Renaming

# No word of the option "include": they always move.
ALWAYS = "routes"


class Route(Handler):
    unfit_for_drills = "it would be public"
    is_only_in_cluster = True
    include = ALWAYS

    def points_at(self, obj: Object) -> list[Key]:
        return [
            Key(SERVING_GROUP, kind, key_of(obj).namespace, target[field])
            for target in dig(obj, "spec", "traffic") or []
            for kind, field in (("Revision", "revisionName"), ("Configuration", "configurationName"))
            if target.get(field)
        ]

    def move(self, obj: Object, key: Key, renaming: Renaming) -> list[str]:
        move_traffic(obj, key, renaming)
        return []


def move_traffic(obj: Object, key: Key, renaming: Renaming) -> None:
    """Of a Route or a Service."""
    for target in obj["spec"].get("traffic") or []:
        if target.get("revisionName"):
            target["revisionName"] = renaming.revision(key.namespace, target["revisionName"], key.name)
        if target.get("configurationName"):
            target["configurationName"] = renaming.name(key.namespace, target["configurationName"])
