# SPDX-License-Identifier: GPL-3.0-or-later
"""Each new DomainMapping has its ClusterDomainClaim, or the target makes claims by itself."""

from __future__ import annotations

from collections.abc import Iterator

from ..._cluster.errors import if_allowed
from ..._core.objects import Key, Object, dig, key_of
from ..._core.problem import Effect, Problem
from ..._kinds import handler_of
from ..._kinds.api import listed_kind
from ..._references import edges
from ..plan.import_plan import ImportPlan
from ..target import knative
from ..target.target import Target


def problems(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    claims = {
        key: claim
        for key, obj in plan.objects.items()
        for claim in edges.needs(obj.wanted)
        if obj.found is None and not handler_of(claim).namespaced and claim not in plan.objects
    }
    if not claims:
        return
    found, makes_claims = _claims(target, next(iter(claims.values()))), knative.makes_claims(target.cluster)
    for key, claim in claims.items():
        holder = dig((found or {}).get(claim), "spec", "namespace")
        if holder and holder != key.namespace:
            cause = f"{key} will not serve: {claim} gives that domain to namespace {holder} at the target"
            yield Problem("domain-claimed", Effect.BY_HAND, cause, "Have that claim changed, or use domain_map", key)
        elif not holder and not makes_claims:
            certain = found is not None and makes_claims is not None
            cause = f"{key} {'will' if certain else 'may'} not serve until the target has the {claim}"
            yield Problem(
                "domain-not-claimed",
                Effect.BY_HAND,
                cause,
                f"Have it created, with spec.namespace {key.namespace}",
                key,
            )


def _claims(target: Target, any_claim: Key) -> dict[Key, Object] | None:
    """None where we may not look."""
    kind = listed_kind(any_claim)
    if kind is None or not target.cluster.find_kind(kind.api_version, kind.name):
        return None
    return if_allowed(lambda: {key_of(obj): obj for obj in target.cluster.listing(kind, "")[0]})
