# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether the Configuration's generation must move, how far, and whether it is parked on the way."""

from __future__ import annotations

from itertools import pairwise

from .._errors import KnopsError
from .._model import names
from .._model.bundle import Workload
from .._model.objects import Object, annotation, dig, template_of
from .._model.traffic import resolve
from . import compare, invariant, numbering
from .numbering import Numbering
from .plan import Plan
from .site import Site

# Each generation costs one request.
MOST_GENERATIONS = 100_000


def kept_numbers(workload: Workload, site: Site, found: dict[str, Object], tail: list[str]) -> Numbering | None:
    """The labels if the Configuration can stay at its generation, else None."""
    if not site.configuration or site.is_parked or invariant.faults(site):
        return None
    if site.service and template_of(site.service) != template_of(site.configuration):
        return None
    numbers = {name: number or 0 for name, number in site.numbers.items()}
    current = invariant.template_revision(site)
    if not all(name in found and name in numbers for name in tail) or current is None:
        return None
    if current != tail[-1]:
        # A SinkBinding's injection has made one more Revision of the same template.
        injected = compare.pod(workload, site.revisions[current]["spec"])
        if not workload.sink_bound or injected != compare.pod(workload, template_of(site.configuration)["spec"]):
            return None
        tail.append(current)
    missing = {r.name: r.generation for r in workload.revisions if r.name not in numbers}
    if site.latest_ready not in tail:
        in_order = all(numbers[older] < numbers[newer] for older, newer in pairwise(tail))
        on_top = all(number < numbers[tail[0]] for name, number in numbers.items() if name not in tail)
        if missing or not (in_order and on_top):
            return None
    added = numbering.fit_below(missing, numbers, min(numbers[name] for name in tail))
    return None if added is None else Numbering(numbers | added, site.generation)


def renumber(result: Plan) -> None:
    workload, site = result.workload, result.site
    wanted = {revision.name: revision.generation for revision in workload.revisions}

    def is_taken(generation: int) -> bool:
        name = names.generated_name(workload.name, generation)
        return name in wanted or site.find(name) is not None

    def from_(least: int) -> Numbering:
        return numbering.number(wanted, result.tail, site.numbers, max(least, workload.generation), is_taken)

    result.gradual = _is_gradual(result)
    result.numbering = from_(site.generation + 1)
    result.parks = _must_park(result)
    if result.parks and not site.is_parked:
        result.numbering = from_(site.generation + 2)
    # Parked at a generation that a Revision carries, Knative would already look for the latest ready one.
    if result.parks and result.gradual and result.numbering.generation - 1 in result.numbering.labels.values():
        result.numbering = from_(result.numbering.generation + 1)
    if result.numbering.generation - site.generation > MOST_GENERATIONS:
        raise KnopsError(
            f"its Configuration would have to count up to generation {result.numbering.generation}, and the limit is "
            f"{MOST_GENERATIONS:,} steps. Check the generations in the backup."
        )


def _must_park(result: Plan) -> bool:
    """Whether one change of the template cannot take the Configuration to its generation, or not safely."""
    site, labels = result.site, result.numbering.labels
    now, then = template_of(site.configuration), result.head["spec"]["template"]
    if not site.configuration or site.is_parked or result.numbering.generation > site.generation + 1 or now == then:
        return True
    if (name := dig(now, "metadata", "name")) and name == dig(then, "metadata", "name"):
        return True
    numbers = site.numbers
    moved = {name: number for name, number in labels.items() if numbers.get(name) != number}
    if invariant.template_revision(site) in moved or site.latest_ready in moved:
        return True
    return result.gradual and any((numbers.get(site.latest_ready) or 0) <= n <= site.generation for n in moved.values())


def _is_gradual(result: Plan) -> bool:
    site, workload = result.site, result.workload
    if not result.is_service:
        return site.configuration is not None
    old, new = resolve(dig(site.route, "spec", "traffic") or [], ""), resolve(workload.targets, "")
    following = [[target for target in targets if not target["revision"]] for targets in (old, new)]
    if not site.served or not following[0] or following[0] != following[1]:
        return False
    # What an interrupted run left above the counter could pass for the latest on the way up.
    if any((number or 0) > site.generation for number in site.numbers.values()):
        return False
    durations = [annotation(obj, key) for obj in (result.head, site.service) for key in names.ROLLOUT_DURATION]
    if any(durations):
        return any(duration.strip("0smh") for duration in durations)
    return old == new if result.settings.rollouts is None else result.settings.rollouts
