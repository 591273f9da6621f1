# SPDX-License-Identifier: GPL-3.0-or-later
"""ServiceWriter: the guarded writes to one workload, and the waits that notice what else happens to it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ...._cluster.errors import ApiError
from ...._core import names, patches
from ...._core.errors import KnopsError
from ...._core.objects import Object, annotation, is_being_deleted, uid
from ...._core.parts import ServiceParts
from ...._kinds import api
from ...._kinds.api import Kind
from ...run.context import Run
from ...target.target import Target
from ..plan.service_plan import ServicePlan
from ..plan.starts import Start

_PATCH_ATTEMPTS = 8


class Stale(KnopsError):
    """The target is no longer as the plan found it, so a new plan is needed."""


class Replaced(KnopsError):
    """The Service or its Configuration is not the object that we began with."""


class TimedOut(KnopsError):
    pass


class Gate(Protocol):
    """What the Revisions of one workload must pass. A method returns once they have, or raises a KnopsError."""

    def waking(self, revisions: Iterable[str], parts: ServiceParts) -> list[Start]:
        """The pods that it would start for these Revisions."""

    def before_traffic(self, writer: ServiceWriter) -> None:
        """The Revisions exist, and no traffic has moved to them."""

    def after_traffic(self, writer: ServiceWriter) -> None:
        """Traffic is where it belongs."""

    def remark(self) -> str | None:
        """What to add to the message of a workload that has passed."""


@dataclass
class ServiceWriter:
    plan: ServicePlan
    run: Run
    # Set whenever a part of the Service changes at the target.
    changed: threading.Event
    # Lets another Service start while this one only waits.
    step_aside: Callable[[], None]
    seconds: float
    # Whether to wait until the Route serves the split.
    waits_for_route: bool
    started: float = field(default_factory=time.monotonic)
    # The UIDs of the Service and its Configuration, by kind.
    owners: dict[str, str] = field(default_factory=dict)
    holds: bool = False
    wrote: bool = False
    # The template as the target has stored it on the Service, which the Configuration must get too.
    stored_template: Object = field(default_factory=dict)
    # What undo.py needs to give the Service back.
    old_state: Object | None = None
    # The UID of each Revision that this run has created, by name.
    created: dict[str, str] = field(default_factory=dict)
    # The Revisions that are there and that traffic will need.
    needed: set[str] = field(default_factory=set)
    passed_gates: bool = False
    # The write that moves the traffic has been made.
    switched: bool = False
    warnings: list[str] = field(default_factory=list)
    gates: Sequence[Gate] = ()
    # Its clock does not run while its pods wait for room.
    seconds_without_room: Callable[[], float] = lambda: 0.0

    @property
    def target(self) -> Target:
        return self.run.target

    @property
    def mark(self) -> str:
        return self.run.mark

    def __post_init__(self) -> None:
        self.follow(self.plan)

    def follow(self, plan: ServicePlan) -> None:
        self.plan, self.holds, self.needed, self.passed_gates = plan, False, set(), False
        for obj in filter(None, (plan.parts.service, plan.parts.configuration)):
            self.owners.setdefault(obj["kind"], uid(obj))

    @property
    def kind(self) -> Kind:
        return api.SERVICE if self.plan.is_service else api.CONFIGURATION

    def look(self) -> ServiceParts:
        """The state now, unless something has happened that ends this work."""
        if self.run.stop.is_set():
            raise KnopsError("the import was interrupted.")
        parts = self.target.parts(self.plan.workload.key)
        for kind, known in self.owners.items():
            obj = parts.of_kind(kind)
            if obj is None or uid(obj) != known or is_being_deleted(obj):
                again = " and made again (it has another UID)" if obj and uid(obj) != known else ""
                raise Replaced(f"its {kind} was deleted{again} at the target while it was restored", "Run again")
        if self.holds and parts.hold != self.mark:
            raise Stale("another import is restoring it too.")
        for name in self.needed:
            revision = parts.find(name)
            if revision is None or is_being_deleted(revision):
                raise Stale(f"Revision {name} was deleted at the target while it was restored")
        return parts

    def create(self, kind: Kind, obj: Object, is_ours: Callable[[Object], bool]) -> Object:
        """is_ours tells our own write, whose reply was lost, from somebody else's."""
        self.look()
        meta, cache = obj["metadata"], self.target.cache
        try:
            created: Object | None = self._write(lambda: cache.cluster.create(kind, obj))
        except ApiError as error:
            if error.reason != "AlreadyExists":
                raise
            created = cache.refresh(kind, meta["namespace"], meta["name"])
            created = created if created and is_ours(created) else None
        if created is None:
            raise Stale(f"{kind.name} {meta['name']} appeared at the target while it was restored.")
        self.wrote = True
        cache.note(kind, created)
        if kind in (api.SERVICE, api.CONFIGURATION):
            self.owners[kind.name] = uid(created)
        if kind == api.REVISION:
            self.created[meta["name"]] = uid(created)
        return created

    def change(self, kind: Kind, name: str, edit: Callable[[Object], None]) -> Object:
        """Patch what edit changes in a draft. It is called again, on newer state, whenever a guard fails."""
        namespace, cache = self.plan.workload.namespace, self.target.cache
        refused: tuple[list[Object], ApiError] | None = None
        for _attempt in range(_PATCH_ATTEMPTS):
            seen = cache.get(kind, namespace, name)
            self.look()
            if seen is None or is_being_deleted(seen):
                raise Stale(f"{kind.name} {name} was deleted at the target while it was restored.")
            wanted = patches.draft(seen)
            edit(wanted)
            if not (operations := patches.between(seen, wanted)):
                return seen
            if refused and refused[0] == operations:
                raise refused[1]
            try:
                patched = self._write(lambda: cache.cluster.patch(kind, namespace, name, operations))
            except ApiError as error:
                if error.status not in (404, 422):
                    raise
                refused = operations, error
                # Perhaps by our own patch, whose reply was lost.
                self.wrote |= annotation(cache.refresh(kind, namespace, name), names.HOLD) == self.mark
            else:
                cache.note(kind, patched)
                return patched
        raise Stale(f"{kind.name} {name} keeps changing at the target.")

    def _write(self, send: Callable[[], Object]) -> Object:
        try:
            reply = send()
        except ApiError as error:
            # Without an answer, nobody knows that it did not arrive.
            self.wrote |= error.status == 0 or error.status >= 500
            raise
        self.wrote = True
        return reply

    def note(self, awaited: str) -> None:
        """Say what takes the time, and end the work if there is none left."""
        self.run.progress.awaits(self.plan.workload.title, awaited)
        if time.monotonic() > self.started + self.seconds + self.seconds_without_room():
            raise TimedOut(
                f"gave up after {self.seconds:.0f} s of waiting for {awaited}", "Mend that, or raise wait_timeout"
            )

    def until(self, awaited: Callable[[ServiceParts], str | None], *, idle: bool = False) -> ServiceParts:
        """Wait until awaited() has nothing left to name. An idle wait lets another Service start meanwhile."""
        while True:
            self.changed.clear()
            parts = self.look()
            if not (reason := awaited(parts)):
                return parts
            if fault := self.target.cache.fault(self.plan.workload.namespace):
                raise fault
            self.note(reason)
            if idle:
                self.step_aside()
            self.changed.wait(0.5)

    def briefly(self, seconds: float, has_come: Callable[[ServiceParts], bool]) -> None:
        """Wait for a sign that may never come."""
        end = time.monotonic() + seconds
        while not has_come(self.look()) and time.monotonic() < end:
            self.changed.wait(0.1)
            self.changed.clear()
