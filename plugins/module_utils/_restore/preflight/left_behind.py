# SPDX-License-Identifier: GPL-3.0-or-later
"""What the copies rely on, is not copied, and the target does not have either."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ..._backup.wanted import Wanted
from ..._core.bundle import Bundle
from ..._core.lists import some
from ..._core.objects import key_of
from ..._core.problem import Effect, Problem
from ..._kinds import conventions
from ..plan.import_plan import ImportPlan
from ..target.target import Target


def problems(plan: ImportPlan, target: Target) -> list[Problem]:
    return at(target, plan.wanted)


def at(target: Target, wanted: Wanted) -> list[Problem]:
    exists = target.presence(problem.missing for problem in wanted.problems if problem.missing)
    lacking = [p for p in wanted.problems if not (p.missing and exists.get(p.missing))]
    return [*lacking, *_cluster_wide(target, wanted.bundle)]


def _cluster_wide(target: Target, bundle: Bundle) -> Iterator[Problem]:
    """ClusterRoles, volumes and classes of any sort. No import copies what is in no namespace."""
    users = defaultdict(list)
    for obj in (*(workload.manifest for workload in bundle.workloads), *bundle.objects):
        for needed in conventions.cluster_wide(obj):
            users[needed].append(key_of(obj))
    served = target.cluster.every_kind if users else {}
    kinds = {kind.name.lower(): kind for kind, is_namespaced in served.items() if not is_namespaced}
    keys = {kinds[kind].key("", name): users[kind, name] for kind, name in users if kind in kinds}
    for key, exists in sorted(target.presence(keys).items()):
        if exists is False:
            cause = f"The target has no {key}, which {some(keys[key])} needs"
            yield Problem("reference-missing", Effect.BY_HAND, cause, "Create it there, or name another with patches")
        elif exists is None:
            yield Problem("not-listed", Effect.UNCHECKED, f"whether {key} exists: we may not list them")
