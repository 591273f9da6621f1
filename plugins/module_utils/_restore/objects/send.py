# SPDX-License-Identifier: GPL-3.0-or-later
"""Send the plan for an object to the target, for real or as a dry run."""

from __future__ import annotations

from ..._cluster.client import Cluster
from ..._core import patches
from ..._core.objects import Object
from ..._kinds import handler_of
from ..._kinds.api import Kind
from ..drift import metadata
from ..drift.comparison import updated
from .plan import ObjectPlan


def send(cluster: Cluster, kind: Kind, plan: ObjectPlan, *, dry_run: bool = False) -> Object:
    """Returns the object as the target stores it."""
    key = plan.key
    if plan.found is None:
        return cluster.create(kind, plan.manifest, dry_run=dry_run)
    if handler_of(key).holds_secrets:
        # A policy's refusal may quote the Secret that it refuses.
        cluster.hide(value for obj in (plan.manifest, plan.found) for value in (obj.get("data") or {}).values())
    # Where the content is right, it stays exactly as the target has it: some of it may be immutable.
    wanted = updated(plan.found, plan.manifest) if plan.changes_content else dict(plan.found)
    wanted["metadata"] = plan.found["metadata"] | metadata.merged(plan.found, plan.manifest)
    operations = patches.between(plan.found, wanted)
    return cluster.patch(kind, key.namespace, key.name, operations, dry_run=dry_run) if operations else plan.found
