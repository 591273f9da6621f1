# SPDX-License-Identifier: GPL-3.0-or-later
"""What the stages of a move share: the clusters, the claim, and the results so far."""

from __future__ import annotations

import threading
from contextlib import ExitStack
from functools import cached_property

from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._core.clock import now
from .._core.errors import KnopsError
from .._core.objects import Key, Object
from .._core.problem import Effect, Problem
from .._core.progress import Progress
from .._restore.feature import Feature
from .._restore.plan.import_plan import ImportPlan
from .._restore.run.tally import Tally
from .._restore.settings import Settings
from .._restore.target.apply import TargetCluster
from .._restore.target.target import Target
from .._source.awake import AwakeCluster
from .activate.ticks import Tick
from .plan.claim import Claim, Overtaken
from .plan.sides import SOURCE, TARGET, Side
from .shift.plan import Shifted
from .shift.pods import ForwarderPods


class Interrupted(KnopsError):
    def __init__(self) -> None:
        super().__init__("the run was interrupted", "Run it again, or run rollback.yml")


class SourceIsDown(KnopsError):
    """The source of an activation does not answer, which has a way out of its own."""


class Run(ExitStack):
    """params has the module's options. A cluster is not connected to before it is needed."""

    def __init__(
        self, params: Object, source: Object | None, target: Object | None, check_mode: bool, progress: Progress
    ) -> None:
        super().__init__()
        self.params, self.check_mode = params, check_mode
        self.connections = {SOURCE: source, TARGET: target}
        # kn_activate does not know which of the two its cluster is.
        self._target_role = TARGET if "wish" in params or source is not None else "cluster"
        self.wait_timeout = Settings.from_params({"wait_timeout": params.get("wait_timeout")}).wait_timeout
        self.progress, self.claim, self.stop = progress, Claim(), threading.Event()
        self.began = now()
        # The Services that carry the claim, by cluster.
        self.claimed: dict[str, set[Key]] = {SOURCE: set(), TARGET: set()}
        # Those that keep a rollback's mark, and the titles of the clusters that have stopped answering.
        self.untold: set[Key] = set()
        self.silent: set[str] = set()
        self.has_written = False
        self.problems: list[Problem] = []
        self.features: list[Feature] = []
        self.imported: tuple[ImportPlan, Tally] | None = None
        self.shifted: dict[Key, Shifted] = {}
        self.handed_over: set[Key] = set()
        self.missed: dict[Key, list[Tick]] = {}

    @cached_property
    def source(self) -> Cluster:
        """Shows each object as it is stored."""
        return self.enter_context(Cluster(self._connection(SOURCE), SOURCE))

    @cached_property
    def target(self) -> Cluster:
        return self.enter_context(Cluster(self._connection(TARGET), self._target_role))

    @cached_property
    def old(self) -> Target:
        """Has the parts of the source's Services, and follows them."""
        return Target(self.enter_context(AwakeCluster(self._connection(SOURCE), SOURCE)))

    @cached_property
    def forwarder_pods(self) -> ForwarderPods:
        return ForwarderPods(self.old.cluster)

    @cached_property
    def new(self) -> Target:
        """Shows the target as an import sees it."""
        cluster = self.enter_context(TargetCluster(self._connection(TARGET), TARGET))
        return Target(cluster, None if self.check_mode else self.progress)

    def _connection(self, role: str) -> Object:
        if (connection := self.connections[role]) is None:
            raise KnopsError(f"No {role} cluster is named", f"set {role}")
        return connection

    def at(self, side: Side) -> Cluster:
        return self.source if side.role == SOURCE else self.target

    @property
    def has_failed(self) -> bool:
        return any(problem.effect.blocks for problem in self.problems)

    def fail(self, problem: Problem, error: KnopsError) -> None:
        self.problems.append(by_its_cause(problem, error))

    def end_if_stopped(self) -> None:
        if self.stop.is_set():
            raise Interrupted


def is_down(error: KnopsError) -> bool:
    return isinstance(error, ApiError) and not 0 < error.status < 500


def by_its_cause(problem: Problem, error: KnopsError) -> Problem:
    """Gives a problem the code of what lies behind it, where that can strike any stage."""
    effect, cause, key = problem.effect, problem.cause, problem.key
    if isinstance(error, Overtaken):
        return Problem("overtaken", effect, cause, error.way_out, key)
    if isinstance(error, Interrupted):
        return Problem("interrupted", effect, cause, error.way_out, key)
    if isinstance(error, SourceIsDown):
        return Problem("cluster-down", effect, cause, error.way_out, key)
    if is_down(error):
        way_out = "Run status.yml to see where things stand. Once the cluster answers, run again, or run rollback.yml"
        return Problem("cluster-down", effect, cause, way_out, key)
    return problem


def stopping(error: KnopsError) -> Problem:
    return by_its_cause(Problem.of("run-failed", error, Effect.STOPS_RUN), error)
