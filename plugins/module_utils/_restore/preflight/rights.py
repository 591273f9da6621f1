# SPDX-License-Identifier: GPL-3.0-or-later
"""We have every right that the plan needs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..._core.objects import controller
from ..._core.problem import Effect, Problem
from ..._kinds import api, handler_of
from ..._kinds.api import CONFIGURATION, REVISION, ROUTE, SERVICE, Kind
from ..feature import Feature
from ..plan.import_plan import ImportPlan
from ..services.plan.service_plan import Order, ServicePlan, revision_changes
from ..target.rights import Right, lacking, refusal
from ..target.target import Target


def problems(plan: ImportPlan, target: Target, features: Iterable[Feature]) -> Iterator[Problem]:
    needed = _of_objects(plan).union(*map(_of_service, plan.services.values()))
    needed = needed.union(*(feature.rights(plan) for feature in features))
    if plan.new_namespaces and plan.settings.create_namespace:
        needed.add(Right("", "create", api.NAMESPACE))
    if missing := lacking(target.cluster, needed):
        yield Problem.of("missing-rights", refusal(target.cluster, missing), Effect.STOPS_RUN)


def _of_objects(plan: ImportPlan) -> set[Right]:
    rights = set()
    for key, obj in plan.objects.items():
        kind = plan.target.kinds[key]
        if key in plan.target.unreadable:
            rights.add(Right(key.namespace, "list", kind))
        if obj.outcome.is_write:
            rights |= {Right(key.namespace, verb, kind) for verb in ("get", "patch" if obj.found else "create")}
            # A second write hands its fields over to the tool that deploys it.
            rights |= set() if handler_of(key).optional else {Right(key.namespace, "patch", kind)}
    return rights


def to_read(namespace: str) -> set[Right]:
    return {Right(namespace, verb, kind) for verb in ("get", "list") for kind in api.SERVING_KINDS}


def to_hold(namespace: str, kind: Kind = SERVICE) -> set[Right]:
    rights = {Right(namespace, verb, held) for verb in ("create", "patch") for held in (kind, CONFIGURATION, REVISION)}
    # Where OwnerReferencesPermissionEnforcement is on, as on OpenShift, these guard the owner references.
    rights |= {Right(namespace, "update", owner, "finalizers") for owner in (kind, CONFIGURATION)}
    return rights | ({Right(namespace, "delete", CONFIGURATION)} if kind == SERVICE else set())


def _of_service(plan: ServicePlan) -> set[Right]:
    if plan.order is Order.NONE:
        return set()
    namespace, parts = plan.workload.namespace, plan.parts
    kind = SERVICE if plan.is_service else CONFIGURATION
    # Creating is needed for the dry runs, if for nothing else.
    rights = to_read(namespace) | {Right(namespace, "create", kind), Right(namespace, "patch", kind)}
    if plan.order is Order.HOLD:
        rights |= to_hold(namespace, kind) | ({Right(namespace, "patch", ROUTE)} if parts.route else set())
    if plan.order is Order.UPDATE and (plan.missing or any(revision_changes(plan, n) for n in plan.numbering.labels)):
        rights |= {Right(namespace, verb, REVISION) for verb in ("create", "patch")}
        rights.add(Right(namespace, "update", CONFIGURATION, "finalizers"))
    for adopted, candidates in ((ROUTE, [parts.route]), (REVISION, [*plan.found.values(), *parts.revisions.values()])):
        if any(part and not controller(part) for part in candidates):
            rights.add(Right(namespace, "delete", adopted))
    return rights | {Right(namespace, verb, api.CORE_SERVICE) for verb in ("get", "list", "patch") if plan.exposed}
