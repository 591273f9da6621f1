# SPDX-License-Identifier: GPL-3.0-or-later
"""What an import made and the source no longer has, as differences. They are found as prune finds them."""

from __future__ import annotations

from dataclasses import dataclass

from .._bundle import behind
from .._cluster import kinds
from .._model.objects import Key, Object, key_of
from .._plan import removal_scope
from .._plan.invariant import Fault
from .._plan.inventory import Inventory
from .._plan.removal import Made, Reason
from .._plan.settings import Settings
from .._plan.sparing import Situation
from .._prepare import removal
from .._target.target import Target
from .._transform.wanted import Wanted


@dataclass(frozen=True)
class Leftovers:
    found: list[Made]
    unchecked: list[str]
    warnings: list[str]

    @property
    def faults(self) -> dict[Key, list[Fault]]:
        return {made.key: [Fault(made.key.kind, made.key.name, "exists", False, True)] for made in self.found}


def find(wanted: Wanted, target: Target, settings: Settings, source: Object | None) -> Leftovers:
    if why := wanted.why_nothing_is_covered:
        namespaces = sorted({workload.namespace for workload in wanted.bundle.workloads})
        services = [obj for name in namespaces for obj in target.cache.all(kinds.SERVICE, name).values()]
        others = removal_scope.not_in_source(wanted, services, settings.origin)
        return Leftovers([], [f"whether the source still has {behind.some(others)}: {why}"] if others else [], [])
    # As a prune would, count what the source's Services use, whether the target has those yet or not.
    coming = Situation(Inventory(), False, wanted.bundle.workloads, {key_of(obj): obj for obj in wanted.bundle.objects})
    gone, unlisted = removal.leftovers(wanted, target, settings, source, coming)
    differing = [entry.made for entry in gone.spared.values() if entry.reason in (Reason.CHANGED, Reason.BLOCKED)]
    return Leftovers(
        found=sorted([*gone.deletions.values(), *differing], key=lambda made: (not made.workload, made.key)),
        unchecked=[f"whether the source has dropped any {text}" for text in unlisted],
        warnings=[
            f"{key} was made by an import, and the source does not give it. Prune leaves it: {entry.cause}."
            for key, entry in gone.spared.items()
            if entry.reason is Reason.BY_HAND
        ],
    )
