# SPDX-License-Identifier: GPL-3.0-or-later
"""What a workload needs besides its own Revisions."""

from __future__ import annotations

from .._bundle import uses
from .._model.bundle import Workload
from .._model.objects import Key


def required(workload: Workload) -> set[Key]:
    """Without these no pod starts of a Revision that will serve, or of the template."""
    serving = {workload.latest_ready, *(target["revision"] for target in workload.traffic)}
    pods = [revision.spec for revision in workload.revisions if revision.name in serving]
    found = {use.key for pod in pods for use in uses.references(pod, workload.namespace) if not use.optional}
    account = account_of(workload)
    return found | {account} if account else found


def account_of(workload: Workload) -> Key | None:
    """The template's ServiceAccount, unless it is the one that every namespace gets."""
    name = workload.template["spec"].get("serviceAccountName") or "default"
    return None if name == "default" else Key("", "ServiceAccount", workload.namespace, name)


def borrowed(workload: Workload) -> list[str]:
    """The Revisions that its traffic names and the backup does not give it."""
    own = {revision.name for revision in workload.revisions}
    return [name for name in dict.fromkeys(target["revision"] for target in workload.traffic) if name not in own]
