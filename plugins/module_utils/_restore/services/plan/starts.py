# SPDX-License-Identifier: GPL-3.0-or-later
"""Which pods the restore of a workload starts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...._core import names
from ...._core.bundle import Workload
from ...._core.objects import Key, Object, condition
from ...._core.parts import ServiceParts
from . import numbering
from .service_plan import ServicePlan, has_min_scale


class Start(NamedTuple):
    revision: str
    spec: Object
    pods: int = 1
    # The Revision is there and Ready, and a check wakes it.
    wakes: bool = False


# By workload.
Starts = Mapping[Key, Sequence[Start]]


def is_asleep(revision: Object | None) -> bool:
    """Whether it has scaled to zero, or is about to."""
    return condition(revision, "Active").get("status") == "False"


def without_traffic(workload: Workload) -> set[str]:
    """The Revisions that need start no pod: no traffic leads to them, and being Ready changes nothing for them."""
    if workload.kind != "Service" or workload.latest_ready is None:
        return set()
    candidates = numbering.latest_candidates(workload)
    needed = {target["revision"] for target in workload.traffic}
    # Without a pod, one that was broken at the source would get Ready, and become the latest.
    needed |= {*candidates[1:], *(revision.name for revision in workload.revisions if revision.ready is False)}
    # The latest is "pending" until Knative has named it, and then its min-scale counts.
    needed |= {name for name in candidates if has_min_scale(workload.revision(name))}
    return {revision.name for revision in workload.revisions} - needed


def of_new_revisions(plan: ServicePlan) -> Iterator[Start]:
    for revision in plan.missing:
        initial = _scale(revision.annotations, names.INITIAL_SCALE, 1) if plan.starts_pod(revision.name) else 0
        least = _scale(revision.annotations, names.MIN_SCALE, 0) if revision.name in plan.routed else 0
        if pods := max(initial, least):
            yield Start(revision.name, revision.spec, pods)


def of_waking(revisions: Iterable[str], parts: ServiceParts) -> Iterator[Start]:
    for name in revisions:
        if (revision := parts.find(name)) and is_asleep(revision):
            yield Start(name, revision["spec"], wakes=True)


def _scale(annotations: Mapping[str, str], spellings: Iterable[str], default: int) -> int:
    return next((int(annotations[key]) for key in spellings if annotations.get(key, "").isdecimal()), default)
