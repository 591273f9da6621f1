# SPDX-License-Identifier: GPL-3.0-or-later
"""The plan of a whole run. Check mode prints it, and the executor carries it out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..._backup.wanted import Wanted
from ..._core.errors import KnopsError
from ..._core.objects import Key
from ..._core.problem import Effect, Problem
from ..._references import graph
from ..._references.order import Dependencies
from ..objects.plan import ObjectPlan
from ..services.plan.service_plan import Order, ServicePlan
from ..settings import Settings
from ..target.state import TargetState


@dataclass(frozen=True)
class ImportPlan:
    wanted: Wanted
    settings: Settings
    target: TargetState
    dependencies: Dependencies
    # Those that no problem has removed.
    services: Mapping[Key, ServicePlan] = field(default_factory=dict)
    objects: Mapping[Key, ObjectPlan] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    # The workloads whose dry run needs a namespace or a ServiceAccount that the run has yet to create.
    awaiting_dry_run: frozenset[Key] = frozenset()
    # The plan_id, once the plan is whole.
    id: str | None = None

    @property
    def changing(self) -> list[ServicePlan]:
        return [plan for plan in self.services.values() if plan.order is not Order.NONE]

    @property
    def new_namespaces(self) -> list[str]:
        return sorted(self.target.absent_namespaces & {key.namespace for key in (*self.services, *self.objects)})

    @property
    def is_stopped(self) -> bool:
        return any(problem.effect is Effect.STOPS_RUN for problem in self.problems)

    @property
    def failed(self) -> set[Key]:
        return {problem.key for problem in self.problems if problem.key and problem.effect.blocks}

    @property
    def renames(self) -> dict[str, dict[str, str]]:
        """For each namespace, the Revisions that have another name at the target."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for key, plan in self.services.items():
            found[key.namespace] |= plan.names
        return found

    def only(self, key: Key) -> ImportPlan:
        """The plan of one workload, with no other objects and no problems yet."""
        return replace(self, services={key: self.services[key]}, objects={}, problems=(), awaiting_dry_run=frozenset())

    def with_problems(self, problems: Iterable[Problem]) -> ImportPlan:
        """The plan without what these problems remove, what needs that, and what is then of no use."""
        found = tuple(problems)
        removed = {problem.key for problem in found if problem.key and problem.effect.removes_object}
        plan = replace(self, problems=self.problems + found)
        if not removed:
            return plan
        services = {key: service for key, service in self.services.items() if key not in removed}
        needed = graph.still_needed(self.wanted.bundle, [service.source for service in services.values()])
        objects = {key: obj for key, obj in self.objects.items() if key in needed and key not in removed}
        plan = replace(plan, services=services, objects=objects)
        return plan if plan.is_stopped else plan.with_problems(plan._needing(plan.failed))

    def _needing(self, failed: set[Key]) -> Iterable[Problem]:
        for key, service in self.services.items():
            if lost := [needed for needed in self.dependencies.needs.get(key, []) if needed in failed]:
                cause = f"{service.workload.title}: it needs {lost[0]}, which cannot be restored"
                yield Problem("dependency-failed", Effect.FAILS, cause, key=key)
            elif error := self.lacks_callee(key, failed.__contains__):
                yield Problem.of("dependency-failed", error.about(key.title), Effect.FAILS, key)

    def lacks_callee(self, key: Key, has_failed: Callable[[Key], bool]) -> KnopsError | None:
        """A new Service is public at once, and must not be before the Services that it calls serve."""
        lost = [callee for callee in self.dependencies.calls.get(key, []) if has_failed(callee)]
        if not self.target.parts(key).served and (lost := [c for c in lost if not self.target.parts(c).served]):
            cause = f"it is held back, since it calls {lost[0].title}, which cannot be restored"
            return KnopsError(cause, "Mend that Service, or put it in exclude to go on without it")
        return None
