# SPDX-License-Identifier: GPL-3.0-or-later
"""What a workload needs besides its own Revisions."""

from __future__ import annotations

from ...._core.bundle import Workload
from ...._core.objects import Key, Object
from ...._kinds import pods
from ...._kinds.service_account import is_default_account


def required(workload: Workload) -> set[Key]:
    """Without these no pod starts of a Revision that will serve, or of the template."""
    serving = {workload.latest_ready, *(target["revision"] for target in workload.traffic)}
    specs = [revision.spec for revision in workload.revisions if revision.name in serving]
    found = {key for pod in specs for key in used_by(pod, workload.namespace)}
    account = account_of(workload)
    return found | {account} if account else found


def used_by(pod: Object, namespace: str) -> set[Key]:
    return {use.key for use in pods.references(pod, namespace) if not use.optional}


def account_of(workload: Workload) -> Key | None:
    """The template's ServiceAccount, unless it is the one that every namespace gets."""
    account = pods.account_of(workload.template["spec"], workload.namespace)
    return None if is_default_account(account) else account


def borrowed(workload: Workload) -> list[str]:
    """The Revisions that its traffic names and the backup does not give it."""
    own = {revision.name for revision in workload.revisions}
    return [name for name in dict.fromkeys(target["revision"] for target in workload.traffic) if name not in own]
