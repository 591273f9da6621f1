# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan and check the objects around the Services."""

from __future__ import annotations

import base64

from .._bundle import uses
from .._cluster import patches
from .._cluster.errors import ApiError
from .._cluster.parallel import each
from .._errors import KnopsError
from .._model.bundle import Workload
from .._model.objects import Key, Object, copied, key_of
from .._plan import matching, metadata, objects
from .._plan.objects import ObjectPlan
from .._plan.ownership import Conflict
from .._plan.settings import Settings
from .ledger import Ledger
from .rights import Right, lacking
from .target import Target


def plan_all(
    target: Target,
    wanted: list[Object],
    workloads: list[Workload],
    renames: dict[str, dict[str, str]],
    settings: Settings,
    ledger: Ledger,
) -> dict[Key, ObjectPlan]:
    """Plans for the objects that belong with these workloads. renames has each namespace's renamed Revisions."""
    needed = set(uses.Index(wanted).keys(workloads))
    plans = {}
    for obj in wanted:
        key = key_of(obj)
        if key not in needed:
            ledger.close_object(key, "skipped", f"{key}: no Service that it belongs with is restored.")
        elif key.kind == "ClusterDomainClaim" and not _may_claim(target, key):
            _skip(
                ledger, key, f"{key} is left out, as the target does not let us make it. Its DomainMapping may need it."
            )
        elif key not in target.kinds:
            why = (
                f"{key}: the target has no {key.kind} in {obj['apiVersion']}. Install that, or leave it out of include."
            )
            ledger.close_object(key, "failed", why)
        else:
            try:
                plans[key] = objects.plan_object(following(obj, renames), target.objects.get(key), settings)
            except Conflict as conflict:
                _conflict(ledger, key, str(conflict), settings)
    for plan, refusal in zip(list(plans.values()), each(lambda plan: _try(target, plan), plans.values()), strict=True):
        if refusal:
            ledger.close_object(plan.key, "failed", refusal)
            del plans[plan.key]
    return plans


def following(obj: Object, renames: dict[str, dict[str, str]]) -> Object:
    if obj["kind"] != "Route":
        return obj
    route: Object = copied(obj)
    matching.follow(route, renames.get(key_of(obj).namespace, {}))
    return route


def _may_claim(target: Target, key: Key) -> bool:
    kind = target.kinds.get(key)
    if kind is None or (kind, "") in target.unreadable:
        return False
    return key in target.objects or not lacking(target.cluster, [Right("", "create", kind)])


def _skip(ledger: Ledger, key: Key, why: str) -> None:
    ledger.close_object(key, "skipped", why)
    ledger.warnings.append(why)


def _conflict(ledger: Ledger, key: Key, why: str, settings: Settings) -> None:
    if settings.on_conflict == "skip":
        _skip(ledger, key, f"{key} stays as the target has it, which differs from the backup.")
        return
    ledger.close_object(key, "failed", why)
    if settings.on_conflict == "fail":
        ledger.fatal.append(why)


def rights_of(target: Target, plans: dict[Key, ObjectPlan]) -> set[Right]:
    rights = set()
    for key, plan in plans.items():
        kind = target.kinds[key]
        if (kind, key.namespace) in target.unreadable:
            rights.add(Right(key.namespace, "list", kind))
        if plan.outcome != "unchanged":
            rights |= {Right(key.namespace, verb, kind) for verb in ("get", "patch" if plan.found else "create")}
    return rights


def send(target: Target, plan: ObjectPlan, *, dry_run: bool = False) -> None:
    key, kind = plan.key, target.kinds[plan.key]
    if plan.found is None:
        target.cluster.create(kind, plan.manifest, dry_run=dry_run)
    else:
        wanted = objects.updated(plan.found, plan.manifest)
        wanted["metadata"] = plan.found["metadata"] | metadata.merged(plan.found, plan.manifest)
        target.cluster.patch(kind, key.namespace, key.name, patches.between(plan.found, wanted), dry_run=dry_run)


def _try(target: Target, plan: ObjectPlan) -> str:
    if plan.outcome == "unchanged" or plan.key.namespace in target.absent:
        return ""
    try:
        send(target, plan, dry_run=True)
    except ApiError as error:
        if error.is_refusal and not error.lacks_right:
            return without_values(f"{plan.key}: the target refuses it: {error.detail}", plan)
        if not error.lacks_right and error.reason != "AlreadyExists":
            raise KnopsError(without_values(str(error), plan)) from None
    return ""


def without_values(text: str, plan: ObjectPlan) -> str:
    """A policy's refusal may quote the Secret that it refuses."""
    if plan.key.kind != "Secret":
        return text
    encoded = [value for obj in (plan.manifest, plan.found or {}) for value in (obj.get("data") or {}).values()]
    plain = [" ".join(base64.b64decode(value).decode(errors="replace").split()) for value in encoded]
    for value in sorted(filter(None, (*encoded, *plain)), key=len, reverse=True):
        text = text.replace(value, objects.HIDDEN)
    return text
