# SPDX-License-Identifier: GPL-3.0-or-later
"""Each namespace is there, with the source's settings, or may be created."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.objects import dig
from ..._core.problem import Effect, Problem
from ..._kinds.namespace import why_terminating
from ..plan.import_plan import ImportPlan
from ..target.target import Target


def problems(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    for key, service in plan.services.items():
        if key.namespace in plan.target.terminating_namespaces:
            cause = f"{service.workload.title}: its namespace is being deleted at the target"
            cause += f" ({why_terminating(target.namespaces[key.namespace])})"
            yield Problem("namespace-terminating", Effect.FAILS, cause, "Run again once it is gone", key)
    if plan.new_namespaces and not plan.settings.create_namespace:
        cause = f"The target has no namespace {', '.join(plan.new_namespaces)}"
        yield Problem("no-namespace", Effect.STOPS_RUN, cause, "Create it, or set create_namespace to true")


def lacking_settings(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    """A namespace that exists is never changed, so say what it lacks: mesh injection, a node selector, pod security."""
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
            yield Problem(
                "namespace-lacks-settings",
                Effect.BY_HAND,
                cause,
                "Add what its pods rely on: an import changes no namespace",
            )
