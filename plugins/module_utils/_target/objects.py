# SPDX-License-Identifier: GPL-3.0-or-later
"""Send the plan for an object to the target, for real or as a dry run."""

from __future__ import annotations

from .._cluster import patches
from .._cluster.client import Cluster
from .._cluster.kinds import Kind
from .._kinds import handler_of
from .._model.objects import Object
from .._plan import metadata
from .._plan.object_plan import ObjectPlan, updated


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
    return cluster.patch(kind, key.namespace, key.name, patches.between(plan.found, wanted), dry_run=dry_run)
