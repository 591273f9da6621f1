# SPDX-License-Identifier: GPL-3.0-or-later
"""What becomes of each Service and object. A preview has these from the plan, and a real run starts from the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..._core.bundle import Workload
from ..._core.errors import KnopsError
from ..._core.objects import Key, Object, dig, key_of
from ..._core.outcome import Outcome
from ..._core.parts import ServiceParts
from ..._core.problem import Effect, Problem
from ..._core.traffic import split
from ..objects.plan import ObjectPlan
from ..services.plan import describe, readiness
from ..services.plan.service_plan import Order, ServicePlan
from ..settings import State
from .import_plan import ImportPlan

_OUTCOMES = {
    Effect.STOPS_RUN: Outcome.FAILED,
    Effect.FAILS: Outcome.FAILED,
    Effect.SKIPS: Outcome.SKIPPED,
    Effect.KEEPS: Outcome.KEPT,
}


@dataclass(frozen=True)
class ServiceResult:
    workload: Workload
    outcome: Outcome
    # A failure names its Service, for the run's message. What is skipped for one reason shares a line of the table.
    message: str
    url: str = ""
    renamed: dict[str, str] = field(default_factory=dict)
    traffic: list[Object] = field(default_factory=list)
    traffic_before: list[Object] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    checks_passed: list[str] = field(default_factory=list)

    @property
    def key(self) -> Key:
        return self.workload.key


@dataclass(frozen=True)
class ObjectResult:
    key: Key
    outcome: Outcome
    message: str = ""
    changes: list[str] = field(default_factory=list)


Result = ServiceResult | ObjectResult


def left_out(plan: ImportPlan) -> Iterator[Result]:
    """One result for each workload and object that the plan does not restore."""
    for workload, why in plan.wanted.skipped:
        yield ServiceResult(workload, Outcome.SKIPPED, why, warnings=[f"skipped: {why}"])
    if plan.settings.state is State.ABSENT:
        return
    problems: dict[Key | None, list[Problem]] = defaultdict(list)
    for problem in plan.problems:
        if problem.effect.removes_object:
            problems[problem.key].append(problem)
    for workload in plan.wanted.bundle.workloads:
        if own := problems.get(workload.key):
            outcome, message = _OUTCOMES[own[0].effect], " ".join(map(str, own))
            warning = f"{outcome.value}: {message.removeprefix(workload.title + ': ')}"
            yield ServiceResult(workload, outcome, message, warnings=[] if outcome is Outcome.FAILED else [warning])
    for key in map(key_of, plan.wanted.bundle.objects):
        if own := problems.get(key):
            yield ObjectResult(key, _OUTCOMES[own[0].effect], " ".join(map(str, own)))
        elif key not in plan.objects:
            yield ObjectResult(key, Outcome.SKIPPED, "no Service that it belongs with is restored.")


def planned(plan: ImportPlan) -> Iterator[Result]:
    """What the run reports if all goes as planned."""
    yield from map(of_new_namespace, plan.new_namespaces)
    yield from (of_object(obj) for obj in plan.objects.values())
    yield from (of_service(service, service, service.parts) for service in plan.services.values())


def unreached(plan: ImportPlan) -> Iterator[Result]:
    """What the run reports of all that it has not come to."""
    why = "the run was stopped"
    yield from (not_started(service.source, why) for service in plan.services.values())
    yield from (ObjectResult(key, Outcome.SKIPPED, f"not started, since {why}.") for key in plan.objects)


def of_new_namespace(name: str) -> ObjectResult:
    return ObjectResult(Key("", "Namespace", "", name), Outcome.CREATED, changes=["create Namespace"])


def not_started(workload: Workload, why: str) -> ServiceResult:
    return ServiceResult(workload, Outcome.SKIPPED, f"not started, since {why}.")


def failed(workload: Workload, error: KnopsError) -> ServiceResult:
    return ServiceResult(workload, Outcome.FAILED, str(error.about(workload.title)))


def of_object(plan: ObjectPlan) -> ObjectResult:
    changes = [change.line for change in plan.changes] if plan.found else [f"create {plan.key.kind}"]
    changes += [describe.RECORD] if plan.only_record else []
    return ObjectResult(plan.key, plan.outcome, changes=changes)


def of_service(
    first: ServicePlan,
    last: ServicePlan,
    parts: ServiceParts,
    error: KnopsError | None = None,
    events: Sequence[str] = (),
) -> ServiceResult:
    """first is the plan as previewed, last the one that ended the work, parts the state now."""
    workload = last.workload
    outcome = Outcome.FAILED if error else _outcome(first)
    traffic = parts.served if error else last.traffic(parts)
    return ServiceResult(
        workload,
        outcome,
        str(error.about(workload.title)) if error else _message(last, parts, outcome),
        url=dig(parts.of_kind(workload.kind), "status", "url") or "",
        renamed=last.renamed,
        traffic=traffic,
        traffic_before=first.parts.served,
        changes=describe.changes(first),
        warnings=[*describe.cautions(first), *dict.fromkeys([] if error else events), *readiness.remarks(last, parts)],
    )


def _outcome(plan: ServicePlan) -> Outcome:
    if plan.order is Order.NONE:
        return Outcome.UNCHANGED
    parts = plan.parts
    # A restore that an interrupted run began still counts as a creation.
    never_served = parts.is_held and plan.is_service and parts.route is None
    return Outcome.CREATED if never_served or parts.of_kind(plan.workload.kind) is None else Outcome.UPDATED


def _message(plan: ServicePlan, parts: ServiceParts, outcome: Outcome) -> str:
    if plan.is_service:
        verb = "would serve" if plan.settings.check_mode and outcome.is_write else "serves"
        message = f"{verb} {split(plan.traffic(parts))}"
    else:
        message = f"latest ready Revision {plan.latest_ready}"
    later = plan.latest_candidates[1:]
    if later and parts.latest_ready not in later:
        message += f"; the newest Revision, {plan.latest_created}, is not Ready, as at the source"
    return message


def count_services(plan: ImportPlan, others: Iterable[Result]) -> int:
    """How many Services the result names: the selected ones, and those among these results."""
    further = (result.key for result in others if isinstance(result, ServiceResult))
    return len({*(workload.key for workload in plan.wanted.bundle.workloads), *further})
