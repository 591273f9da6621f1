# SPDX-License-Identifier: GPL-3.0-or-later
"""Give each object that a Service owned at the source that Service's copy as its owner."""

from __future__ import annotations

from ...._cluster.errors import ApiError
from ...._core.objects import SERVING, Key, Object, dig, is_being_deleted, key_of, uid
from ...._core.problem import Effect, Problem
from ...._kinds import owners
from ...._kinds.api import SERVICE
from ...._kinds.conventions import is_knative_service
from ...plan.import_plan import ImportPlan
from ...run.context import Run


def with_owners(manifest: Object, run: Run) -> Object:
    """For a creation, which needs no further right to name an owner."""
    references = _references(manifest, run)
    return manifest | {"metadata": manifest["metadata"] | {"ownerReferences": references}} if references else manifest


def adopt(plan: ImportPlan, run: Run) -> ImportPlan:
    """For what was there before its Service, such as a ConfigMap that the pods need."""
    problems = []
    for key, obj in plan.objects.items():
        was_owned = obj.found is not None and bool(owners.noted(obj.found))
        # Without our note on it, the object is the target's own and only happens to have the same content.
        is_ours = was_owned or (obj.outcome.is_write and bool(owners.noted(obj.wanted)))
        if not (is_ours and run.tally.is_restored(key)) or run.stop.is_set():
            continue
        try:
            _set_owners(plan, run, key)
        except ApiError as error:
            if not error.is_refusal:
                raise
            cause = f"{key} does not have the owners that it has at the source, as the target refuses: {error.detail}"
            problems.append(
                Problem("owner-refused", Effect.WARNS, cause, "To change an owner, ask for delete on that kind", key)
            )
    return plan.with_problems(problems)


def _set_owners(plan: ImportPlan, run: Run, key: Key) -> None:
    cluster, kind, obj = run.target.cluster, plan.target.kinds[key], plan.objects[key]
    found = cluster.get(kind, key.namespace, key.name)
    has = dig(found, "metadata", "ownerReferences") or []
    references = _references(obj.wanted, run)
    # The note of an earlier run tells which owners the source has since dropped.
    dropped = {entry["name"] for entry in owners.noted(obj.found or obj.wanted)}
    dropped -= {entry["name"] for entry in owners.noted(obj.wanted)}
    replaced = dropped | {reference["name"] for reference in references}
    wanted = [*(ref for ref in has if not (is_knative_service(ref) and ref["name"] in replaced)), *references]
    if found and sorted(ref["uid"] for ref in wanted) != sorted(ref["uid"] for ref in has):
        operations: list[Object] = [
            {"op": "test", "path": "/metadata/uid", "value": uid(found)},
            {"op": "add", "path": "/metadata/ownerReferences", "value": wanted},
        ]
        cluster.patch(kind, key.namespace, key.name, operations)
        run.tally.changed = True


def _references(obj: Object, run: Run) -> list[Object]:
    """To those of its owners that the target has."""
    references = []
    for entry in owners.noted(obj):
        service = run.target.cache.get(SERVICE, key_of(obj).namespace, entry["name"])
        if service and not is_being_deleted(service):
            flags = {flag: True for flag in ("controller", "blockOwnerDeletion") if entry.get(flag)}
            references.append(
                {"apiVersion": SERVING, "kind": "Service", "name": entry["name"], "uid": uid(service), **flags}
            )
    return references
