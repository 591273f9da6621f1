# SPDX-License-Identifier: GPL-3.0-or-later
"""What a workload needs besides its own Revisions."""

from __future__ import annotations

from ...._core.bundle import Workload
from ...._core.objects import Key
from ...._kinds import pods
from ...._kinds.pods import references
from ...._kinds.service_account import is_default_account


def required(workload: Workload) -> set[Key]:
    """Without these no pod starts of a Revision that will serve, or of the template."""
    serving = {workload.latest_ready, *(target["revision"] for target in workload.traffic)}
    pods = [revision.spec for revision in workload.revisions if revision.name in serving]
    found = {use.key for pod in pods for use in references(pod, workload.namespace) if not use.optional}
    account = account_of(workload)
    return found | {account} if account else found


def account_of(workload: Workload) -> Key | None:
    """The template's ServiceAccount, unless it is the one that every namespace gets."""
    account = pods.account_of(workload.template["spec"], workload.namespace)
    return None if is_default_account(account) else account


def borrowed(workload: Workload) -> list[str]:
    """The Revisions that its traffic names and the backup does not give it."""
    own = {revision.name for revision in workload.revisions}
    return [name for name in dict.fromkeys(target["revision"] for target in workload.traffic) if name not in own]
