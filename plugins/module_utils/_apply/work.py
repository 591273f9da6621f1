# SPDX-License-Identifier: GPL-3.0-or-later
"""One workload's hands at the target: guarded writes, and waits that notice what else happens."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from .._cluster import kinds, patches
from .._cluster.errors import ApiError
from .._cluster.kinds import Kind
from .._errors import KnopsError
from .._model import names
from .._model.objects import Object, annotation, uid
from .._plan.plan import Plan
from .._plan.site import Site
from .._preflight.target import Target
from .._progress import Progress

_PATCH_ATTEMPTS = 8


class Stale(KnopsError):
    """The target is no longer as the plan found it, so a new plan is needed."""


class TakenOver(Stale):
    """Another import has the hold now."""


class Replaced(KnopsError):
    """The Service or its Configuration is not the object that we began with."""


class TimedOut(KnopsError):
    pass


@dataclass
class Work:
    plan: Plan
    target: Target
    progress: Progress
    # This run's hold annotation.
    mark: str
    stop: threading.Event
    bell: threading.Event
    step_aside: Callable[[], None]
    seconds: float
    started: float = field(default_factory=time.monotonic)
    owners: dict[str, str] = field(default_factory=dict)
    holds: bool = False
    wrote: bool = False
    # What undo.py needs to give the Service back.
    old_state: Object | None = None
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.follow(self.plan)

    def follow(self, plan: Plan) -> None:
        self.plan, self.holds = plan, False
        for obj in filter(None, (plan.site.service, plan.site.configuration)):
            self.owners.setdefault(obj["kind"], uid(obj))

    @property
    def head_kind(self) -> Kind:
        return kinds.SERVICE if self.plan.is_service else kinds.CONFIGURATION

    def look(self) -> Site:
        """The state now, unless something has happened that ends this work."""
        if self.stop.is_set():
            raise KnopsError("the import was interrupted.")
        site = self.target.site(self.plan.workload)
        for kind, known in self.owners.items():
            obj = site.head(kind)
            if obj is None or uid(obj) != known or obj["metadata"].get("deletionTimestamp"):
                again = " and made again (it has another UID)" if obj and uid(obj) != known else ""
                raise Replaced(f"its {kind} was deleted{again} at the target while it was restored. Run again.")
        if self.holds and site.hold != self.mark:
            raise TakenOver("another import is restoring it too.")
        return site

    def create(self, kind: Kind, obj: Object, is_ours: Callable[[Object], bool]) -> Object:
        """is_ours tells our own write, whose reply was lost, from somebody else's."""
        self.look()
        meta, mirror = obj["metadata"], self.target.mirror
        try:
            created: Object | None = self._write(lambda: mirror.cluster.create(kind, obj))
        except ApiError as error:
            if error.reason != "AlreadyExists":
                raise
            created = mirror.refresh(kind, meta["namespace"], meta["name"])
            created = created if created and is_ours(created) else None
        if created is None:
            raise Stale(f"{kind.name} {meta['name']} appeared at the target while it was restored.")
        self.wrote = True
        mirror.note(kind, created)
        if kind in (kinds.SERVICE, kinds.CONFIGURATION):
            self.owners[kind.name] = uid(created)
        return created

    def change(self, kind: Kind, name: str, edit: Callable[[Object], None]) -> Object:
        """Patch what edit changes in a draft. It is called again, on newer state, whenever a guard fails."""
        namespace, mirror = self.plan.workload.namespace, self.target.mirror
        refused: tuple[list[Object], ApiError] | None = None
        for _attempt in range(_PATCH_ATTEMPTS):
            seen = mirror.get(kind, namespace, name)
            self.look()
            if seen is None or seen["metadata"].get("deletionTimestamp"):
                raise Stale(f"{kind.name} {name} was deleted at the target while it was restored.")
            wanted = patches.draft(seen)
            edit(wanted)
            if not (operations := patches.between(seen, wanted)):
                return seen
            if refused and refused[0] == operations:
                raise refused[1]
            try:
                changed = self._write(lambda: mirror.cluster.patch(kind, namespace, name, operations))
            except ApiError as error:
                if error.status not in (404, 422):
                    raise
                refused = operations, error
                # Perhaps by our own patch, whose reply was lost.
                self.wrote |= annotation(mirror.refresh(kind, namespace, name), names.HOLD) == self.mark
            else:
                mirror.note(kind, changed)
                return changed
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
        self.progress.awaits(self.plan.workload.title, awaited)
        if time.monotonic() > self.started + self.seconds:
            raise TimedOut(
                f"gave up after {self.seconds:.0f} s of waiting for {awaited}. Mend that, or raise wait_timeout."
            )

    def until(self, awaited: Callable[[Site], str], *, idle: bool = False) -> Site:
        """Wait until awaited() has nothing left to name. An idle wait lets another Service start meanwhile."""
        while True:
            self.bell.clear()
            site = self.look()
            if not (reason := awaited(site)):
                return site
            if fault := self.target.mirror.fault(self.plan.workload.namespace):
                raise fault
            self.note(reason)
            if idle:
                self.step_aside()
            self.bell.wait(0.5)

    def briefly(self, seconds: float, has_come: Callable[[Site], bool]) -> None:
        """Wait for a sign that may never come."""
        end = time.monotonic() + seconds
        while not has_come(self.look()) and time.monotonic() < end:
            self.bell.wait(0.1)
            self.bell.clear()
