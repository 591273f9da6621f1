# SPDX-License-Identifier: GPL-3.0-or-later
"""Which public host names change with the move."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import urlsplit

from .._core.lists import some
from .._core.objects import dig
from .._core.problem import Effect, Problem
from .._restore.plan.import_plan import ImportPlan
from .._restore.services.plan.visibility import is_local_url


def changing(plan: ImportPlan) -> Iterator[Problem]:
    """A copy's URL is certain. Before there is one, config-domain tells, where we may read it."""
    changes, unknown, domains = [], [], plan.target.knative.domains
    for workload in plan.wanted.before_maps.workloads:
        key, old = plan.wanted.target_keys[workload.key], urlsplit(workload.url).hostname
        if not old or is_local_url(workload.url):
            continue
        url = dig(plan.target.parts(key).service, "status", "url")
        new = [urlsplit(url).hostname] if url else [f"{key.name}.{key.namespace}.{name}" for name in domains or ()]
        if not url and domains is None:
            unknown.append(old)
        elif old not in new:
            changes.append(f"{old} becomes {' or '.join(map(str, new)) or 'cluster-local'}")
    if changes:
        way_out = "Tell their callers, or keep a name with a DomainMapping. A cut-over forwards the old names meanwhile"
        yield Problem("host-names-change", Effect.WARNS, f"Public host names change: {some(changes, 50)}", way_out)
    if unknown:
        cause = f"Not checked: whether the target serves {some(unknown)} too, since we may not read its config-domain"
        yield Problem("host-names-change", Effect.UNCHECKED, cause)
