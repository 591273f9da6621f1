# SPDX-License-Identifier: GPL-3.0-or-later
"""A namespace that exists is never changed, so say what it lacks: mesh injection, a node selector, pod security."""

from __future__ import annotations

from collections.abc import Iterator

from .._model.objects import dig
from .._model.problem import Effect, Problem
from .._plan.import_plan import ImportPlan
from .._target.target import Target


def problems(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    bundle = plan.wanted.bundle
    for name, found in sorted(target.namespaces.items()):
        lacking = [
            key
            for field, wanted in (("labels", bundle.namespaces), ("annotations", bundle.namespace_annotations))
            for key in wanted.get(name, {})
            # What a cluster's software reads has a prefix. Istio's label is the one exception that is known.
            if ("/" in key or key == "istio-injection") and key not in (dig(found, "metadata", field) or {})
        ]
        if lacking:
            cause = (
                f"Namespace {name} exists at the target without {', '.join(sorted(lacking))}, which the source's has"
            )
            yield Problem(Effect.BY_HAND, cause, "Add what its pods rely on: an import changes no namespace")
