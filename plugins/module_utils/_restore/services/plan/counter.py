# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether the Configuration's generation must move, how far, and whether it is parked on the way."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from ...._backup.history import number_in
from ...._core import names
from ...._core.bundle import Workload
from ...._core.errors import KnopsError
from ...._core.objects import Object, annotation, dig, template_of
from ...._core.parts import ServiceParts
from ...._core.traffic import resolve
from . import compare, invariant, numbering
from .numbering import Numbering

# Each generation costs one request.
MOST_GENERATIONS = 100_000


def latest_candidates(workload: Workload, parts: ServiceParts) -> list[str]:
    """The workload's, and then the one more Revision of the same template that a SinkBinding's injection makes."""
    candidates, current = numbering.latest_candidates(workload), parts.template_revision
    if not workload.sink_bound or current is None or current in candidates:
        return candidates
    injected = compare.pod(workload, parts.revisions[current]["spec"])
    is_same_template = injected == compare.pod(workload, template_of(parts.configuration)["spec"])
    return [*candidates, current] if is_same_template else candidates


def kept_numbers(workload: Workload, parts: ServiceParts, found: dict[str, Object]) -> Numbering | None:
    """The labels if the Configuration can stay at its generation, else None."""
    if not parts.configuration or parts.is_parked or invariant.faults(parts):
        return None
    if not (parts.templates_agree or parts.is_held):
        return None
    numbers = {name: number or 0 for name, number in parts.generation_labels.items()}
    if not all(name in found and name in numbers for name in numbering.latest_candidates(workload)):
        return None
    candidates = latest_candidates(workload, parts)
    if parts.template_revision != candidates[-1]:
        return None
    missing = {r.name: r.generation for r in workload.revisions if r.name not in numbers}
    # A renamed Revision may have got a name that a later deploy will want.
    if any(number_in(name, workload.name) > parts.generation for name in missing):
        return None
    if parts.latest_ready not in candidates:
        in_order = all(numbers[older] < numbers[newer] for older, newer in pairwise(candidates))
        on_top = all(number < numbers[candidates[0]] for name, number in numbers.items() if name not in candidates)
        if missing or not (in_order and on_top):
            return None
    added = numbering.fit_below(missing, numbers, min(numbers[name] for name in candidates))
    return None if added is None else Numbering(numbers | added, parts.generation)


def new_numbers(
    workload: Workload, parts: ServiceParts, manifest: Object, rollouts: bool | None, drifted: bool
) -> Numbering:
    """The labels and the generation for a Configuration that must count up. manifest is the one that we write."""
    wanted = {revision.name: revision.generation for revision in workload.revisions}
    candidates = numbering.latest_candidates(workload)

    def is_taken(generation: int) -> bool:
        name = names.generated_name(workload.name, generation)
        return name in wanted or parts.find(name) is not None

    def at_least(generation: int) -> Numbering:
        least = max(generation, workload.generation)
        return numbering.number(wanted, candidates, parts.generation_labels, least, is_taken)

    gradual = _is_gradual(workload, parts, manifest, rollouts)
    result = at_least(parts.generation + 1)
    parks = drifted or _must_park(parts, template_of(manifest), result, gradual)
    if parks and not parts.is_parked:
        result = at_least(parts.generation + 2)
    # Parked at a generation that a Revision carries, Knative would already look for the latest ready one.
    if parks and gradual and result.generation - 1 in result.labels.values():
        result = at_least(result.generation + 1)
    if result.generation - parts.generation > MOST_GENERATIONS:
        raise KnopsError(
            f"its Configuration would have to count up to generation {result.generation}, and the limit is "
            f"{MOST_GENERATIONS:,} steps",
            "Check the generations in the backup",
        )
    result = replace(result, parks=parks, gradual=gradual)
    return replace(result, revisions_first=not drifted and _may_create_first(parts, result))


def _may_create_first(parts: ServiceParts, wanted: Numbering) -> bool:
    """Whether the missing Revisions can be made before the counter moves, without Knative taking one for the latest."""
    present = parts.generation_labels
    serving = present.get(parts.latest_ready or "")
    if parts.is_parked or serving is None:
        return False
    added = [number for name, number in wanted.labels.items() if name not in present]
    if any(number in present.values() or serving <= number <= parts.generation for number in added):
        return False
    on_the_way_up = [number for number in added if parts.generation < number < wanted.generation]
    return not (wanted.gradual and on_the_way_up)


def _must_park(parts: ServiceParts, template: Object, wanted: Numbering, gradual: bool) -> bool:
    """Whether one change of the template cannot take the Configuration to its generation, or not safely."""
    present = template_of(parts.configuration)
    if not parts.configuration or parts.is_parked or wanted.generation > parts.generation + 1 or present == template:
        return True
    name = dig(present, "metadata", "name")
    if name and name == dig(template, "metadata", "name"):
        return True
    numbers = parts.generation_labels
    moved = {name: number for name, number in wanted.labels.items() if numbers.get(name) != number}
    if parts.template_revision in moved or parts.latest_ready in moved:
        return True
    serving = numbers.get(parts.latest_ready or "") or 0
    return gradual and any(serving <= number <= parts.generation for number in moved.values())


def _is_gradual(workload: Workload, parts: ServiceParts, manifest: Object, rollouts: bool | None) -> bool:
    if workload.kind != "Service":
        return parts.configuration is not None
    old, new = resolve(dig(parts.route, "spec", "traffic") or [], ""), resolve(workload.targets, "")
    old_latest = [target for target in old if not target["revision"]]
    new_latest = [target for target in new if not target["revision"]]
    if not parts.served or not old_latest or old_latest != new_latest:
        return False
    # What an interrupted run left above the counter could pass for the latest on the way up.
    if any((number or 0) > parts.generation for number in parts.generation_labels.values()):
        return False
    durations = [annotation(obj, key) for obj in (manifest, parts.service) for key in names.ROLLOUT_DURATION]
    if any(durations):
        return any(duration.strip("0smh") for duration in durations)
    return old == new if rollouts is None else rollouts
