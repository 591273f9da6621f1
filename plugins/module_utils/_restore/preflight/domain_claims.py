# SPDX-License-Identifier: GPL-3.0-or-later
"""Each new DomainMapping has its ClusterDomainClaim, or the target makes claims by itself."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.objects import dig
from ..._core.problem import Effect, Problem
from ..._kinds import handler_of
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
    found = target.cluster.find({claim: kind for claim in claims.values() if (kind := handler_of(claim).kind)})
    makes_claims = knative.makes_claims(target.cluster)
    for key, claim in claims.items():
        holder = dig(found.objects.get(claim), "spec", "namespace")
        if holder and holder != key.namespace:
            cause = f"{key} will not serve: {claim} gives that domain to namespace {holder} at the target"
            yield Problem("domain-claimed", Effect.BY_HAND, cause, "Have that claim changed, or use domain_map", key)
        elif not holder and not makes_claims:
            certain = claim not in found.unreadable and makes_claims is not None
            cause = f"{key} {'will' if certain else 'may'} not serve until the target has the {claim}"
            yield Problem(
                "domain-not-claimed",
                Effect.BY_HAND,
                cause,
                f"Have it created, with spec.namespace {key.namespace}",
                key,
            )
