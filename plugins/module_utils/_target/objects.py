# SPDX-License-Identifier: GPL-3.0-or-later
"""Send the plan for an object to the target, for real or as a dry run."""

from __future__ import annotations

from datetime import datetime

from .._cluster import patches
from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._cluster.kinds import Kind
from .._kinds import handler_of
from .._model.objects import Object, key_of, uid
from .._plan import field_managers, metadata
from .._plan.object_plan import ObjectPlan, updated

_ATTEMPTS = 4


def send(cluster: Cluster, kind: Kind, plan: ObjectPlan, *, dry_run: bool = False) -> Object:
    """Returns the object as the target stores it."""
    key = plan.key
    if plan.found is None:
        return cluster.create(kind, plan.manifest, dry_run=dry_run)
    if handler_of(key).holds_secrets:
        # A policy's refusal may quote the Secret that it refuses.
        cluster.hide(value for obj in (plan.manifest, plan.found) for value in (obj.get("data") or {}).values())
    wanted = updated(plan.found, plan.manifest)
    wanted["metadata"] = plan.found["metadata"] | metadata.merged(plan.found, plan.manifest)
    operations = patches.between(plan.found, wanted)
    return cluster.patch(kind, key.namespace, key.name, operations, dry_run=dry_run) if operations else plan.found


def hand_over_fields(cluster: Cluster, kind: Kind, written: Object, backed_up: Object, read_at: datetime) -> None:
    """Give the fields of an object that we have just written to the managers that they have at the source."""
    key, found = key_of(written), written
    for attempts_left in reversed(range(_ATTEMPTS)):
        wanted = patches.draft(found)
        wanted["metadata"]["managedFields"] = field_managers.handed_over(found, backed_up, read_at)
        try:
            cluster.patch(kind, key.namespace, key.name, patches.between(found, wanted))
            return
        except ApiError as error:
            if error.lacks_right and handler_of(key).optional:
                return
            if error.status != 422 or not attempts_left:
                raise
        found = cluster.get(kind, key.namespace, key.name) or {}
        # The next import must still see an edit that somebody has made since our write.
        if uid(found) != uid(written) or field_managers.edits_since(written, found):
            return
