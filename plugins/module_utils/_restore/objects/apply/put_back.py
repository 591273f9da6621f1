# SPDX-License-Identifier: GPL-3.0-or-later
"""Put back the ConfigMaps, Secrets and the like that were changed for new code which then did not come to serve."""

from __future__ import annotations

from collections import defaultdict

from ...._core import patches
from ...._core.errors import KnopsError
from ...._core.objects import Key, Object, content, uid, without_content
from ...._core.outcome import Outcome
from ...drift import comparison
from ...plan.import_plan import ImportPlan
from ...plan.results import ObjectResult
from ...run.context import Run
from ..plan import ObjectPlan


def objects(plan: ImportPlan, run: Run) -> ImportPlan:
    users: dict[Key, list[Key]] = defaultdict(list)
    for key in plan.services:
        for needed in plan.dependencies.needs.get(key, []):
            users[needed].append(key)
    for key, obj in plan.objects.items():
        if not obj.changes or run.tally.outcome(key) is not Outcome.UPDATED:
            continue
        moved_on = [user for user in users[key] if user in run.not_undone or run.tally.is_restored(user)]
        behind = [user for user in users[key] if user not in moved_on and plan.services[user].parts.latest_ready]
        if behind and moved_on:
            _name(run, key, behind, f"{moved_on[0]} needs it")
        elif behind:
            _put_back(plan, obj, run, behind)
    return plan


def _put_back(plan: ImportPlan, obj: ObjectPlan, run: Run, behind: list[Key]) -> None:
    key, cluster, kind, old = obj.key, run.target.cluster, plan.target.kinds[obj.key], obj.found or {}
    try:
        found = cluster.get(kind, key.namespace, key.name)
        if found is None or uid(found) != uid(old) or comparison.of_object(obj.wanted, found).of_content:
            return _name(run, key, behind, "somebody has changed it since")
        found = cluster.patch(kind, key.namespace, key.name, patches.between(found, _as_before(found, old)))
        # In a write of their own, or the API server would give us the fields that the first one changed.
        managers = {"managedFields": old["metadata"].get("managedFields")}
        if operations := patches.between(found, found | {"metadata": found["metadata"] | managers}):
            cluster.patch(kind, key.namespace, key.name, operations)
    except KnopsError as error:
        return _name(run, key, behind, f"it could not be put back ({error})")
    message = f"{key} has its old content back, since {behind[0]} still runs its old code."
    return run.tally.record(ObjectResult(key, Outcome.SKIPPED, message))


def _as_before(found: Object, old: Object) -> Object:
    sections = {section: old["metadata"].get(section) or {} for section in ("labels", "annotations")}
    return without_content(found) | content(old) | {"metadata": found["metadata"] | sections}


def _name(run: Run, key: Key, behind: list[Key], why: str) -> None:
    run.tally.warnings.append(
        f"{key} keeps its new content under the old code of {', '.join(map(str, behind))}: {why}."
    )
