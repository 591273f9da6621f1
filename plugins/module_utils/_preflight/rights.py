# SPDX-License-Identifier: GPL-3.0-or-later
"""The rights that a plan needs, and which of them we lack."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .._cluster import kinds
from .._cluster.client import Cluster
from .._cluster.kinds import CONFIGURATION, REVISION, ROUTE, SERVICE, Kind
from .._cluster.parallel import each
from .._model.objects import controller
from .._plan.plan import Order, Plan, revision_changes


class Right(NamedTuple):
    namespace: str
    verb: str
    kind: Kind
    subresource: str = ""


def to_read(namespace: str) -> set[Right]:
    return {Right(namespace, verb, kind) for verb in ("get", "list") for kind in kinds.SERVING_KINDS}


def to_hold(namespace: str, head: Kind = SERVICE) -> set[Right]:
    rights = {Right(namespace, verb, kind) for verb in ("create", "patch") for kind in (head, CONFIGURATION, REVISION)}
    # Where OwnerReferencesPermissionEnforcement is on, as on OpenShift, these guard the owner references.
    rights |= {Right(namespace, "update", kind, "finalizers") for kind in (head, CONFIGURATION)}
    return rights | ({Right(namespace, "delete", CONFIGURATION)} if head == SERVICE else set())


def of_plan(plan: Plan) -> set[Right]:
    if plan.order is Order.NONE:
        return set()
    namespace, site = plan.workload.namespace, plan.site
    head = SERVICE if plan.is_service else CONFIGURATION
    # Creating is needed for the dry runs, if for nothing else.
    rights = to_read(namespace) | {Right(namespace, "create", head)}
    if plan.order is Order.HOLD:
        rights |= to_hold(namespace, head) | ({Right(namespace, "patch", ROUTE)} if site.route else set())
    if plan.order is Order.UPDATE or plan.shielded:
        rights.add(Right(namespace, "patch", head))
    if plan.order is Order.UPDATE and (plan.missing or any(revision_changes(plan, n) for n in plan.numbering.labels)):
        rights |= {Right(namespace, verb, REVISION) for verb in ("create", "patch")}
        rights.add(Right(namespace, "update", CONFIGURATION, "finalizers"))
    for kind, parts in ((ROUTE, [site.route]), (REVISION, [*plan.found.values(), *site.revisions.values()])):
        if any(part and not controller(part) for part in parts):
            rights.add(Right(namespace, "delete", kind))
    return rights | {Right(namespace, verb, kinds.CORE_SERVICE) for verb in ("get", "list", "patch") if plan.exposed}


def lacking(cluster: Cluster, rights: Iterable[Right]) -> list[Right]:
    def is_allowed(right: Right) -> bool:
        attributes = {
            "namespace": right.namespace,
            "verb": right.verb,
            "group": right.kind.group,
            "resource": right.kind.plural,
            "subresource": right.subresource,
        }
        review = {"apiVersion": kinds.ACCESS_REVIEW.api_version, "kind": kinds.ACCESS_REVIEW.name}
        answer = cluster.create(kinds.ACCESS_REVIEW, review | {"spec": {"resourceAttributes": attributes}})
        return bool(answer["status"].get("allowed"))

    asked = set(rights)
    # A right in all namespaces answers for each of them.
    everywhere: list[Right] = []
    if len({right.namespace for right in asked}) > 2:
        general = sorted({right._replace(namespace="") for right in asked})
        everywhere = [right for right, allowed in zip(general, each(is_allowed, general), strict=True) if allowed]
    rest = sorted(right for right in asked if right._replace(namespace="") not in everywhere)
    return [right for right, allowed in zip(rest, each(is_allowed, rest), strict=True) if not allowed]


def message(cluster: Cluster, rights: list[Right]) -> str:
    places: dict[str, list[str]] = defaultdict(list)
    for right in sorted(rights, key=lambda right: (right.namespace, right.kind.resource, right.verb)):
        resource = "/".join(filter(None, (right.kind.plural, right.subresource)))
        places[right.namespace].append(f"{right.verb} {'.'.join(filter(None, (resource, right.kind.group)))}")
    listed = [
        f"{'in namespace ' + place if place else 'in the cluster'}: {', '.join(v)}" for place, v in places.items()
    ]
    return f"Rights are missing at {cluster.title}, {'; '.join(listed)}. Ask for the roles in docs/rights.md."
