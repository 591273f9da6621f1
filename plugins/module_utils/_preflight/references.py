# SPDX-License-Identifier: GPL-3.0-or-later
"""What a workload needs besides its own Revisions."""

from __future__ import annotations

from .._bundle import uses
from .._model import names
from .._model.bundle import Workload
from .._model.objects import Key, Object, label
from .._plan.plan import Plan
from .._plan.site import Site

# From this release on, a Service routes only to its own Revisions.
_OWN_REVISIONS_ONLY = (1, 21)


def required(workload: Workload) -> set[Key]:
    """Without these no pod starts of a Revision that will serve, or of the template."""
    serving = {workload.latest_ready, *(target["revision"] for target in workload.traffic)}
    pods = [revision.spec for revision in workload.revisions if revision.name in serving]
    found = {use.key for pod in pods for use in uses.references(pod, workload.namespace) if not use.optional}
    return found | account_of(workload)


def account_of(workload: Workload) -> set[Key]:
    name = workload.template["spec"].get("serviceAccountName") or "default"
    return set() if name == "default" else {Key("", "ServiceAccount", workload.namespace, name)}


def for_pods(workload: Workload, objects: dict[Key, Object]) -> list[Key]:
    """The backup's objects that must be there before the workload's Revisions."""
    direct = [use.key for use in uses.pod_uses(workload) if use.key in objects]
    return list(
        dict.fromkeys([*direct, *(key for used in direct for key in uses.needs(objects[used]) if key in objects)])
    )


def missing_message(keys: list[Key]) -> str:
    words = sorted({uses.category(key) for key in keys})
    return (
        f"it needs {', '.join(map(str, keys))}, which neither the backup nor the target has. "
        f"Create that at the target, or export with {' and '.join(words)} in include."
    )


def borrowed(workload: Workload) -> list[str]:
    """The Revisions that its traffic names and the backup does not give it."""
    own = {revision.name for revision in workload.revisions}
    return [name for name in dict.fromkeys(target["revision"] for target in workload.traffic) if name not in own]


def borrowing_problem(name: str, site: Site, lender: Workload | Plan | None, release: tuple[int, int] | None) -> str:
    found = site.find(name)
    if lender is None and found is None:
        return (
            f"its traffic names Revision {name}, which is in neither the backup nor the target. "
            "Restore from a file that has it, or change the traffic with patches."
        )
    if name not in site.revisions and release and release >= _OWN_REVISIONS_ONLY:
        owner = label(found, names.CONFIGURATION) or "another Service"
        return (
            f"its traffic names Revision {name} of {owner}, and since release 1.21 Knative routes a Service only to "
            "its own Revisions. Use a Route that no Service owns for that split."
        )
    return ""
