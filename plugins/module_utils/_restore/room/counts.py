# SPDX-License-Identifier: GPL-3.0-or-later
"""Quotas on the number of objects that Knative makes. Unlike pods these stay, so waiting would bring no room."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction

from ..._core.objects import Key, dig
from ..._core.parts import ServiceParts
from ..._core.problem import Effect, Problem
from ..services.plan.service_plan import ServicePlan
from . import quota
from .quota import Amounts, Limit

_SERVING = "count/{}.serving.knative.dev"
_FOR_EACH_REVISION = {
    "count/services": 2,  # A public one and a private one.
    "count/deployments.apps": 1,
    "count/replicasets.apps": 1,
    _SERVING.format("revisions"): 1,
}


def added(plan: ServicePlan, live: ServiceParts) -> Amounts:
    """How many more objects there will be. live has what the plan does not see, because it is to be replaced."""
    revisions = len(plan.missing) + len(plan.parts.revisions) - len(live.revisions)
    counts = {resource: each * revisions for resource, each in _FOR_EACH_REVISION.items()}
    counts[_SERVING.format("configurations")] = int(live.configuration is None)
    if plan.is_service:
        counts[_SERVING.format("services")] = int(live.service is None)
        counts[_SERVING.format("routes")] = int(live.route is None)
        # A Route has a core Service of its own name, and one for each tag.
        traffic = (plan.workload.targets, dig(live.route, "spec", "traffic") or [])
        tags, old_tags = (sum(bool(target.get("tag")) for target in targets) for targets in traffic)
        counts["count/services"] += int(live.route is None) + tags - old_tags
    return {resource: Fraction(count) for resource, count in counts.items() if count > 0}


def problems(wanted: Mapping[Key, Amounts], limits: Mapping[str, list[Limit]]) -> Iterator[Problem]:
    """The workloads for which the quotas of their namespace have no room, once those before them have theirs."""
    taken: dict[str, Amounts] = {}
    for key, own in wanted.items():
        together = quota.total([taken.get(key.namespace, {}), own])
        if limit := quota.exceeded(limits[key.namespace], together):
            others = together[limit.resource] - own[limit.resource]
            yield Problem(
                "over-quota",
                Effect.FAILS,
                f"{key.title}: it needs {own[limit.resource]} more {limit.resource.removeprefix('count/')}, and the "
                f"quota {limit.quota} has {limit.text} in use" + (f", before this run's {others}" if others else ""),
                "Raise the quota, and run again",
                key,
            )
        else:
            taken[key.namespace] = together
