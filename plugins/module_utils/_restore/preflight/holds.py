# SPDX-License-Identifier: GPL-3.0-or-later
"""Name each hold in the run's namespaces that this run will not end."""

from __future__ import annotations

from collections.abc import Iterator

from ..._cluster.errors import if_allowed
from ..._core.problem import Effect, Problem
from ..plan.import_plan import ImportPlan
from ..target.holds import held
from ..target.target import Target


def problems(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    namespaces = {key.namespace for key in plan.target.services}
    # The source of a held Service may be gone, and with it the last Service of its namespace.
    if covered := plan.wanted.covered:
        emptied = {covered.moves.namespace(name) for name in covered.coverage.namespaces} - namespaces
        if_allowed(lambda: target.load(emptied))
        namespaces |= emptied
    finished = set() if plan.is_stopped else {(key.namespace, key.name) for key in plan.services}
    for key in held(target, sorted(namespaces)):
        if (key.namespace, key.name) not in finished:
            yield Problem(
                "held",
                Effect.BY_HAND,
                f"{key} is held by an import, so deploys to it have no effect, and this run does not end that",
                "Unless that import still runs, run it again, or end the hold with release_holds",
            )
