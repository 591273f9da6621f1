# SPDX-License-Identifier: GPL-3.0-or-later
"""From what is wanted to a checked plan. The target is read and asked, and nothing is written."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from .._bundle.order import Dependencies
from .._checks import OF_DELETIONS, OF_SERVICES, OF_THE_WHOLE_PLAN, Check, content, rights
from .._cluster.errors import ApiError
from .._errors import KnopsError
from .._model.bundle import Workload
from .._model.objects import Object, key_of, uid
from .._model.problem import Effect
from .._plan import planner, references
from .._plan.import_plan import ImportPlan
from .._plan.removal import Removal
from .._plan.service_plan import Order
from .._plan.settings import Settings, State
from .._plan.target_state import TargetState
from .._target import inventory, knative
from .._target.rights import lacking, refusal
from .._target.target import Target
from .._transform.wanted import Wanted
from . import dry_runs, removal, replacement
from .images import with_images


def prepare(wanted: Wanted, target: Target, settings: Settings, source: Object | None = None) -> ImportPlan:
    """source is the connection to a live source, which prune asks about the objects that no Service uses."""
    if settings.state is State.ABSENT:
        return _checked(_to_take_back(wanted, target, settings), target, OF_DELETIONS)
    return _to_restore(wanted, target, settings, source)


def _to_take_back(wanted: Wanted, target: Target, settings: Settings) -> ImportPlan:
    target.cluster.require_knative()
    keys = [*(workload.key for workload in wanted.bundle.workloads), *map(key_of, wanted.bundle.objects)]
    found = inventory.read(target, wanted, {key.namespace for key in keys if key.namespace}, settings.origin)
    state = TargetState(target.cluster.title, found.services)
    refuse_self(wanted, state)
    return ImportPlan(wanted, settings, state, Dependencies(), removal=removal.of_selected(wanted, found, settings))


def _to_restore(wanted: Wanted, target: Target, settings: Settings, source: Object | None) -> ImportPlan:
    problems = list(content.problems(wanted.bundle))
    invalid = {problem.key for problem in problems if problem.effect is Effect.FAILS}
    workloads = [workload for workload in wanted.bundle.workloads if workload.key not in invalid]
    state = _read(wanted, workloads, target, settings)
    refuse_self(wanted, state)
    # Most runs change nothing, and that can be seen without asking the target any more.
    plan = planner.plan_services(wanted, state, settings, {}, problems)
    orders = {key: service.order for key, service in plan.services.items()}
    if doubtful := [workload for workload in workloads if orders.get(workload.key) is not Order.NONE]:
        state = _with_details(state, wanted, doubtful, target)
        defaults, refusals = dry_runs.of_all(doubtful, orders, state, target, settings)
        replaced, doubts = replacement.find(wanted, state, target, settings, defaults)
        state = replacement.without(state, replaced)
        plan = planner.plan_services(wanted, state, settings, defaults, [*problems, *refusals, *doubts])
        plan = replace(plan, removal=Removal(replaced={k: old for k, old in replaced.items() if k in plan.services}))
    plan = _checked(plan, target, OF_SERVICES)
    plan = planner.with_objects(plan)
    if settings.prune and not plan.is_stopped:
        plan = removal.with_pruning(plan, target, source)
    return with_images(_checked(plan, target, OF_THE_WHOLE_PLAN), target)


def _checked(plan: ImportPlan, target: Target, checks: Iterable[Check]) -> ImportPlan:
    for check in checks:
        plan = plan.with_problems(check(plan, target))
    return plan


def _read(wanted: Wanted, workloads: list[Workload], target: Target, settings: Settings) -> TargetState:
    try:
        return target.read(workloads, wanted.bundle.objects, settings.wait_timeout)
    except ApiError as error:
        if not error.lacks_right:
            raise
        # Name all that is missing at once, not one right for each run.
        namespaces = {workload.namespace for workload in workloads}
        needed = [right for name in namespaces for right in rights.to_read(name) | rights.to_hold(name)]
        if missing := lacking(target.cluster, needed):
            all_missing = refusal(target.cluster, missing)
            raise KnopsError(all_missing.cause, f"{all_missing.way_out}. Nothing was written") from None
        raise


def refuse_self(wanted: Wanted, state: TargetState) -> None:
    for key, parts in state.services.items():
        if uid(parts.of_kind(key.kind)) in wanted.source_uids:
            raise KnopsError(
                f"The source and the target are the same cluster, and {key.namespace}/{key.name} would be migrated "
                "onto itself",
                "give the target another kubeconfig or context, or set namespace_map or name_map",
            )


def _with_details(state: TargetState, wanted: Wanted, workloads: list[Workload], target: Target) -> TargetState:
    """Add what matters only where something is written."""
    backed_up = set(map(key_of, wanted.bundle.objects))
    needed = {key for workload in workloads for key in references.required(workload)} - backed_up
    return replace(state, referenced=target.presence(needed), knative=knative.read_settings(target.cluster))
