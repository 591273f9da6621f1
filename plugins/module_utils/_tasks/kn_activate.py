# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_activate does. _cutover/activate/run.py has the run."""

from __future__ import annotations

from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._core.objects import Object, identity
from .._core.outcome import Outcome
from .._core.progress import Progress
from .._cutover.activate.plan import Switching
from .._cutover.activate.run import switch_all
from .._module.run import Call
from .._restore.apply import last_match
from .._source.awake import AwakeCluster
from .sides import sides

_STATES = {True: "active", False: "dormant"}


def activate(call: Call, progress: Progress) -> Object:
    with AwakeCluster(call.params, "cluster") as awake, Cluster(call.params, "cluster") as cluster:
        try:
            run = switch_all(call.params, awake, cluster, call.check_mode, progress)
        except ApiError as error:
            return {"changed": False, "failed": True, "msg": str(error), "is_down": not 0 < error.status < 500}
        last_matched = last_match.read(cluster, run.namespaces)
    objects = [_entry(plan, run.failures.get(plan.key)) for plan in run.plans]
    result: Object = {
        "changed": bool(run.marks) or any(plan.is_write for plan in run.plans),
        "plan_id": run.plan_id,
        "objects": objects,
        "last_matched": last_matched,
        "summary": {state: sum(entry["is"] == state for entry in objects) for state in _STATES.values()},
        "warnings": run.warnings,
        "target": sides(call.params, cluster)["target"],
    }
    return result | ({"failed": True, "msg": "\n".join(run.failures.values())} if run.failures else {})


def _entry(plan: Switching, failure: str | None) -> Object:
    outcome = Outcome.FAILED if failure else Outcome.UPDATED if plan.is_write else Outcome.UNCHANGED
    was, now = _STATES[plan.was_active], "unknown" if failure else _STATES[plan.is_active]
    message = failure or (now if now == was else f"{now}, and was {was}")
    return identity(plan.key) | {"outcome": outcome.value, "was": was, "is": now, "message": message}
