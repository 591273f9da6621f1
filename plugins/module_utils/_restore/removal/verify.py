# SPDX-License-Identifier: GPL-3.0-or-later
"""For kn_verify: the objects that prune would delete, as differences."""

from __future__ import annotations

from ..._core.changes import Difference
from ..._core.lists import some
from ..._core.objects import Object, key_of
from ..._kinds import api
from ..verify import Comparison, Verification
from . import find
from .plan import scope
from .plan.inventory import Inventory
from .plan.removal import KeepReason
from .plan.users import RemovalContext


def leftovers_as_differences(verification: Verification, source: Object | None) -> Comparison:
    wanted, target, settings = verification.wanted, verification.target, verification.settings
    if why := wanted.why_nothing_is_covered:
        namespaces = sorted({workload.namespace for workload in wanted.bundle.workloads})
        services = [obj for name in namespaces for obj in target.cache.all(api.SERVICE, name).values()]
        others = scope.not_in_source(wanted, services, settings.origin)
        return Comparison(unchecked=[f"whether the source still has {some(others)}: {why}"] if others else [])
    # As a prune would, count what the source's Services use, whether the target has those yet or not.
    coming = RemovalContext(
        Inventory(), False, wanted.bundle.workloads, {key_of(obj): obj for obj in wanted.bundle.objects}
    )
    gone, unlisted = find.leftovers(wanted, target, settings, source, coming)
    differing = [
        entry.candidate for entry in gone.kept.values() if entry.reason in (KeepReason.CHANGED, KeepReason.BLOCKED)
    ]
    found = sorted([*gone.deletions.values(), *differing], key=lambda left: (not left.workload, left.key))
    return Comparison(
        faults={left.key: [Difference(left.key.kind, left.key.name, "exists", False, True)] for left in found},
        further_services=[(left.workload, left.parts) for left in found if left.workload and left.parts],
        unchecked=[f"whether the source has dropped any {text}" for text in unlisted],
        warnings=[
            f"{key} was made by an import, and the source does not give it. Prune leaves it: {entry.cause}."
            for key, entry in gone.kept.items()
            if entry.reason is KeepReason.BY_HAND
        ],
    )
