# SPDX-License-Identifier: GPL-3.0-or-later
"""The arithmetic of ResourceQuotas: what pods cost, and whether they fit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from ..._core.objects import Object, dig
from ..._core.quantity import quantity

# By the names that a quota gives its resources, such as "pods" and "requests.cpu".
Amounts = Mapping[str, Fraction]

_ALIASES = {"count/pods": "pods", "services": "count/services"} | {
    name: f"requests.{name}" for name in ("cpu", "memory", "ephemeral-storage")
}
# Of the room that was free at the start, what Services that serve already can always scale into.
_SPARED = Fraction(1, 5)


class Limit(NamedTuple):
    """One line of one quota."""

    quota: str
    resource: str
    hard: Fraction
    used: Fraction
    # As the quota writes it: "3 of 5 pods".
    text: str


def limits(quotas: Iterable[Object]) -> list[Limit]:
    """Those that count every pod of a Revision, or objects of a kind."""
    found = []
    for quota in quotas:
        if dig(quota, "spec", "scopeSelector") or set(dig(quota, "spec", "scopes") or []) - {"NotTerminating"}:
            continue
        for name, hard in (dig(quota, "spec", "hard") or {}).items():
            used, resource = dig(quota, "status", "used", name) or "0", _ALIASES.get(name, name)
            if resource.startswith(("pods", "count/", "requests.", "limits.")) and resource != "requests.storage":
                text = f"{used} of {hard} {name}"
                found.append(Limit(quota["metadata"]["name"], resource, quantity(hard), quantity(used), text))
    return found


def on_pods(found: Iterable[Limit]) -> list[Limit]:
    return [limit for limit in found if not limit.resource.startswith("count/")]


def of_pod(spec: Object) -> Amounts:
    """At least this. The target adds its sidecars and its defaults."""
    costs: list[Amounts] = [{"pods": Fraction(1)}]
    for container in spec.get("containers") or []:
        most = dig(container, "resources", "limits") or {}
        least = most | (dig(container, "resources", "requests") or {})
        costs.append({f"limits.{name}": quantity(value) for name, value in most.items()})
        costs.append({f"requests.{name}": quantity(value) for name, value in least.items()})
    return total(costs)


def total(costs: Iterable[Amounts]) -> Amounts:
    summed: dict[str, Fraction] = defaultdict(Fraction)
    for cost in costs:
        for resource, amount in cost.items():
            summed[resource] += amount
    return dict(summed)


def spare(at_start: Iterable[Limit], one_pod: Amounts) -> Amounts:
    """What to leave free for the Services that serve already."""
    tightest = sorted(at_start, key=lambda limit: limit.used - limit.hard)
    return {
        limit.resource: max((limit.hard - limit.used) * _SPARED, one_pod.get(limit.resource, Fraction(0)))
        for limit in tightest
    }


def exceeded(now: Iterable[Limit], more: Amounts) -> Limit | None:
    """The first limit that has no room for this much more."""
    return next(
        (limit for limit in now if more.get(limit.resource) and limit.used + more[limit.resource] > limit.hard), None
    )


def too_small(now: Iterable[Limit], pod: Amounts) -> Limit | None:
    """The first limit that would have no room for this pod even if nothing else ran."""
    return exceeded((limit._replace(used=Fraction(0)) for limit in now), pod)
