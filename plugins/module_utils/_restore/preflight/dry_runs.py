# SPDX-License-Identifier: GPL-3.0-or-later
"""The dry runs of the workloads: what the target would fill in, and what it would refuse."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..._cluster.errors import ApiError
from ..._core.bundle import Workload
from ..._core.errors import KnopsError
from ..._core.objects import Key, Object
from ..._core.parallel import each
from ..._core.parts import ServiceParts
from ..._core.problem import Effect, Problem
from ..plan import planner
from ..plan.import_plan import ImportPlan
from ..services import dry_run
from ..services.plan import matching, starts
from ..services.plan.compare import Defaults
from ..services.plan.service_plan import Order
from ..settings import CONCURRENCY, Settings
from ..target.pod_trouble import can_never_fit
from ..target.state import TargetState
from ..target.target import Target


def of_all(
    workloads: Sequence[Workload], orders: Mapping[Key, Order], state: TargetState, target: Target, settings: Settings
) -> tuple[dict[Key, Defaults], list[Problem]]:
    """orders has what was planned without a dry run."""

    def one(workload: Workload) -> tuple[Defaults, list[Problem]]:
        return _of_one(workload, orders.get(workload.key), state, target, settings)

    found = each(one, workloads, min(settings.concurrency, CONCURRENCY))
    defaults = {workload.key: learned for workload, (learned, _problems) in zip(workloads, found, strict=True)}
    return defaults, [problem for _learned, problems in found for problem in problems]


def catch_up(plan: ImportPlan, keys: Sequence[Key], target: Target) -> ImportPlan:
    """The plan with the dry runs of these workloads made, now that their namespaces and ServiceAccounts exist."""
    state = replace(plan.target, absent_namespaces=frozenset(), kinds={}, referenced={})
    workloads = [plan.services[key].source for key in keys]
    orders = {key: plan.services[key].order for key in keys}
    defaults, refusals = of_all(workloads, orders, state, target, plan.settings)
    plan = replace(plan, awaiting_dry_run=plan.awaiting_dry_run.difference(keys)).with_problems(refusals)
    return planner.with_services(plan, [workload for workload in workloads if workload.key in plan.services], defaults)


def catch_up_for_namespaces(plan: ImportPlan, target: Target) -> ImportPlan:
    """One Service of each namespace shows what is wrong for all. The others are tried as their turn comes."""
    waiting = sorted(
        plan.awaiting_dry_run & plan.services.keys(), key=lambda key: (plan.services[key].numbering.parks, key)
    )
    if not waiting:
        return plan
    samples = list({key.namespace: key for key in waiting}.values())
    plan = catch_up(plan, samples if plan.settings.max_failures is None else waiting, target)
    return plan.with_problems(parking_refusals(plan, target))


def _without_pods(
    workload: Workload, names: set[str], parts: ServiceParts, target: Target, settings: Settings
) -> dict[str, Object]:
    """The dry runs of these Revisions with an initial scale of zero; none where the target refuses that."""
    try:
        return dry_run.revisions(target.cluster, workload, parts, replace(settings, start_pods=False), names)
    except KnopsError as error:
        if isinstance(error, ApiError):
            raise
        return {}


def _of_one(
    workload: Workload, order: Order | None, state: TargetState, target: Target, settings: Settings
) -> tuple[Defaults, list[Problem]]:
    defaults, problems = Defaults(), list[Problem]()
    if workload.namespace in state.absent_namespaces | state.terminating_namespaces:
        return defaults, problems
    cluster, parts = target.cluster, state.parts(workload.key)
    matched = matching.match(workload, parts, settings, defaults).found
    unknown = {revision.name for revision in workload.revisions} - matched.keys()
    try:
        if not planner.must_await_dry_run(workload, state):
            try:
                defaults = Defaults(dry_run.template(cluster, workload, parts))
            except KnopsError as error:
                starts_pods = bool(unknown) and settings.start_pods
                if not dry_run.is_full(error) or (starts_pods and can_never_fit(error.cause)):
                    raise
                # One that starts pods waits for room, and has its dry run then.
                if settings.check_mode or not starts_pods:
                    why = f"{workload.title}: its dry run, since the quota has no room for a pod"
                    problems.append(Problem("no-dry-run", Effect.UNCHECKED, why, key=workload.key))
        if parts.configuration and not parts.is_parked:
            defaults = replace(defaults, drifted=dry_run.has_drifted(cluster, parts.configuration))
        if order is not Order.PLAIN:
            idle = _without_pods(workload, unknown & starts.without_traffic(workload), parts, target, settings)
            specs = dry_run.revisions(cluster, workload, parts, settings, unknown - idle.keys())
            defaults = replace(defaults, specs=specs | idle, without_pod=frozenset(idle))
    except dry_run.Unfit as error:
        problems.append(Problem.of("target-unfit", error, Effect.STOPS_RUN))
    except KnopsError as error:
        # The check of the rights names a missing one, with all others.
        if not (isinstance(error, ApiError) and error.lacks_right):
            problems.append(Problem.of("refused-by-target", error.about(workload.title), Effect.FAILS, workload.key))
    return defaults, problems


def parking_refusals(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    """No policy refuses the parked Configuration. One dry run answers for a namespace."""
    ready = [service for key, service in plan.services.items() if key not in plan.awaiting_dry_run]
    samples = {service.workload.namespace: service for service in ready if service.numbering.parks}
    for service in samples.values():
        try:
            dry_run.parking(target.cluster, service.manifest, service.parts.configuration)
        except dry_run.Unfit as error:
            yield Problem.of("target-unfit", error, Effect.STOPS_RUN)
