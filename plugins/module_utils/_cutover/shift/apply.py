# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes of a shift. Each leaves a state that the next run can finish or take back."""

from __future__ import annotations

import time
from collections.abc import Collection
from contextlib import closing, suppress
from itertools import zip_longest
from typing import NoReturn

from ..._backup import shifted
from ..._cluster.errors import ApiError
from ..._core import names, noted, patches
from ..._core.clock import timestamp
from ..._core.errors import KnopsError
from ..._core.objects import Object, condition, is_ready, key_of, serves, uid
from ..._core.traffic import same_split
from ..._kinds import api
from ..._restore.services.plan import readiness
from ..._restore.target.pod_trouble import Cause
from ..apply import Deleted, edit, wait
from ..plan.claim import Change, Overtaken
from ..plan.sides import SOURCE
from ..run import Run, is_down
from . import forwarder
from .forwarder import Forwarders
from .plan import Shift, Shifted, Stage, has_seen, own_split, takes_split
from .pods import FRESH_SECONDS, has_crashed
from .watching import Watcher

# A Route is Ready a moment before every replica of an ingress has stopped sending to the forwarder.
DRAIN_SECONDS = 5.0
# Both waits look at our copy of the cluster. The first also reads the list of pods that all Services share.
_START_POLL_SECONDS, _ROUTE_POLL_SECONDS = 0.25, 0.05
# Knative's own writes to a forwarder are conflicts too.
_ATTEMPTS = 8


class Shifter:
    """Carries out the shift of one Service."""

    def __init__(self, shift: Shift, run: Run) -> None:
        self.shift, self.options, self.source, self._run = shift, shift.options, run.old, run
        self.result = run.shifted.setdefault(shift.key, Shifted(shift.service))
        # The forwarders that this run has proved, by weight.
        self._proved: dict[int | None, str] = {}
        # Whether a failure gives up the share.
        self._is_at_stake = True

    def forward(self) -> None:
        """Takes each step that is left, and then leaves the requests with a forwarder that knows only the target."""
        shift, forwarders = self.shift, self.shift.forwarders
        with self.source.cache.following(shift.key.namespace, shift.key.name):
            if forwarders and shift.needs_forwarder:
                # Nothing has been written yet for a Service that was still waiting for room.
                self._end_if_stopped()
                try:
                    with self._watcher(forwarders) as watcher:
                        self._take_steps(forwarders, watcher)
                except KnopsError as error:
                    self._undo(error, self._is_at_stake or self._run.stop.is_set())
                self.remove_forwarders()
            elif shift.is_write:
                self._rest(shift.in_use, shift.percent)
                self.remove_forwarders()
            elif forwarders and shift.percent == 100:
                with self._watcher(forwarders) as watcher:
                    self.result.steps.append(watcher.count(shift.in_use))

    def back(self) -> None:
        """Takes the claim with the same write as the requests, so that nothing comes between the user and those."""
        key = self.shift.key
        with self.source.cache.following(key.namespace, key.name):
            self._restore_split(self._run.claim.put_on)

    def remove_note(self) -> None:
        """Ends a way back, once the Route has the Service's own split."""
        if shifted.is_touched(self.result.after):
            self._edit(lambda found: noted.handed_back(found, names.SHIFT, "traffic"))

    def _watcher(self, forwarders: Forwarders) -> closing[Watcher]:
        return closing(Watcher(self.shift, forwarders, self._run, self._end_if_stopped))

    def _take_steps(self, forwarders: Forwarders, watcher: Watcher) -> None:
        """Once any Service has failed, no further step begins."""
        if self.shift.steps and self._run.has_failed:
            return
        stages, share = self._stages(forwarders, watcher), self.shift.percent
        for stage, following in zip_longest(stages, [then.weight for then in stages[1:]]):
            if self._run.has_failed and self.result.steps:
                share = shifted.watched_percent(self.result.after)
                break
            self._step(stage, following, forwarders, watcher)
        if share:
            self._rest(self._ready(None, forwarders, watcher), share)
        else:
            self._take_back()

    def _stages(self, forwarders: Forwarders, watcher: Watcher) -> list[Stage]:
        """Finds out, before any caller is affected, whether the target can be compared with the source."""
        stages = self.shift.stages()
        if not stages or stages[0].weight is None:
            return stages
        if not (why := watcher.why_source_is_not_reached(self._ready(stages[0].weight, forwarders, watcher))):
            return stages
        self.result.warnings.append(
            f"its forwarder does not reach the source's Revisions at {forwarders.forwarding.activator} (it got {why}), "
            "so nothing is compared, and only max_error_percent judges its failures"
        )
        self._run.progress.say(f"{self.shift.key.title}: {self.result.warnings[-1]}")
        return self.shift.stages(reaches_source=False)

    def _step(self, stage: Stage, following: int | None, forwarders: Forwarders, watcher: Watcher) -> None:
        """following is the weight of the next forwarder, which starts while this one is watched."""
        name, has_tidied = self._ready(stage.weight, forwarders, watcher), False
        watcher.prepare(name, stage)

        def give() -> None:
            self._is_at_stake = True
            self._refuse_deploy(stage)
            self._give(name, stage.percent, shifted.watched_percent(self.result.after))

        def meanwhile() -> None:
            nonlocal has_tidied
            self._refuse_deploy(stage)
            if not has_tidied and time.monotonic() >= self.result.let_go_at + DRAIN_SECONDS:
                has_tidied = True
                self.remove_forwarders(but=[key_of(obj).name for obj in forwarders.revisions(following)])
                if following not in self._proved:
                    self._create(forwarders.revisions(following)[0])

        watcher.watch(name, stage, give, meanwhile)
        if not stage.is_lead_in:
            self._give(name, stage.percent, watched=stage.percent, way=forwarders.way)

    def _ready(self, weight: int | None, forwarders: Forwarders, watcher: Watcher) -> str:
        """Returns the forwarder with this weight, once it runs and has proved its way."""
        if weight not in self._proved:
            service = self.result.after
            # A forwarder that does not start, or a new way that does not work, is no reason to give up a sound share.
            is_sound = 0 < shifted.watched_percent(service) == shifted.percent(service)
            self._is_at_stake = not is_sound
            name = self._start(forwarders.revisions(weight))
            self._is_at_stake = not is_sound or shifted.watched_way(service) == forwarders.way
            watcher.prove(name)
            self._proved[weight] = name
        return self._proved[weight]

    def _rest(self, name: str, percent: int) -> None:
        self._give(name, percent, watched=percent)
        self._scale(name, is_watched=False)

    def _refuse_deploy(self, stage: Stage) -> None:
        """A forwarder with a weight has the source's split as it was planned, and would go on serving that."""
        key = self.shift.key
        service = self.source.cache.get(api.SERVICE, key.namespace, key.name)
        if service and stage.weight is not None and not same_split(own_split(service), own_split(self.shift.service)):
            raise KnopsError("it was deployed at the source during the step", "Run again, to take that deploy along")

    def _undo(self, error: KnopsError, goes_back: bool) -> NoReturn:
        """Whatever went wrong, a run that has been overtaken says that, and leaves the Service to the other run."""
        if is_down(error):
            raise error
        try:
            self._confirm_claim()
            if goes_back:
                self._take_back()
            self.remove_forwarders()
        except KnopsError as second:
            if isinstance(second, Overtaken) or is_down(second):
                raise
            raise KnopsError(f"{error.cause}. Going back failed too: {second.cause}", "Run rollback.yml") from None
        state = "All its requests are answered by the source" if goes_back else "Its share stays as it was"
        error.cause = f"{error.cause}. {state}"
        raise error

    def _take_back(self) -> None:
        self._restore_split(self._run.claim.guarding(lambda service: service))
        self.remove_note()

    def _restore_split(self, claimed: Change) -> None:
        def own(service: Object) -> Object:
            return (
                shifted.with_share(claimed(service), "", 0, (), 0) if shifted.is_touched(service) else claimed(service)
            )

        service = self.result.after = edit(self.source.cluster, api.SERVICE, self.shift.key, own)
        self._run.claimed[SOURCE].add(self.shift.key)
        if shifted.is_touched(service):
            self._await_route(service, is_back=True)

    def _give(self, name: str, percent: int, watched: int, way: str | None = None) -> None:
        tags, needed = self.shift.tags(percent), self.shift.forwarders.own if self.shift.forwarders else None

        def with_share(service: Object) -> Object:
            return shifted.with_share(service, name, percent, tags, watched, timestamp(), way=way, needed=needed)

        self._await_route(self._edit(with_share), is_back=False)

    def _edit(self, change: Change) -> Object:
        self.result.after = edit(self.source.cluster, api.SERVICE, self.shift.key, self._run.claim.guarding(change))
        return self.result.after

    def _await_route(self, service: Object, is_back: bool) -> None:
        key, cache = self.shift.key, self.source.cache
        place = key.namespace, key.name

        def awaited() -> str | None:
            if is_back:
                self._end_if_overtaken()
            else:
                self._end_if_stopped()
            if not has_seen(cache.get(api.SERVICE, *place), service):
                return "Knative to see its new split"
            route = cache.get(api.ROUTE, *place)
            # Our copy may be from before a step that is being undone, and would look right. So the server is asked.
            if takes_split(route, service) and takes_split(route := cache.refresh(api.ROUTE, *place), service):
                return None
            return f"its Route to take the new split ({readiness.said(condition(route))})"

        wait(key, awaited, self.options.wait_timeout, self._run.progress, _ROUTE_POLL_SECONDS)
        self.result.let_go_at = time.monotonic()

    def _start(self, revisions: list[Object]) -> str:
        """Returns the first of these that runs. One that is in use is known to."""
        for revision in sorted(revisions, key=lambda obj: key_of(obj).name != self.shift.in_use):
            name = key_of(revision).name
            self._create(revision)
            if self._wake(name):
                return name
        raise KnopsError(
            f"its forwarder crashes, with the image {self.options.image}",
            "Set forwarder_image to an image with Caddy 2.11.2 on its PATH",
        )

    def _create(self, revision: Object) -> None:
        try:
            if not self.source.cluster.get(api.REVISION, self.shift.key.namespace, key_of(revision).name):
                self.source.cluster.create(api.REVISION, revision)
        except ApiError as error:
            if error.reason != "AlreadyExists":
                raise

    def _scale(self, name: str, is_watched: bool) -> Object:
        """From Knative 1.21 on, this restarts no pod."""

        def scaled(revision: Object) -> Object:
            result = patches.draft(revision)
            result["metadata"]["annotations"] |= forwarder.scale(is_watched)
            return result

        return edit(self.source.cluster, api.REVISION, api.REVISION.key(self.shift.key.namespace, name), scaled)

    def _wake(self, name: str) -> bool:
        """Whether it gets a pod that does not crash."""
        key, pods = self.shift.key, list[Object]()
        self._scale(name, is_watched=True)

        def awaited() -> str | None:
            self._end_if_stopped()
            revision = self.source.cache.get(api.REVISION, key.namespace, name) or {}
            max_age = _START_POLL_SECONDS if is_ready(revision) else FRESH_SECONDS
            pods[:] = self._run.forwarder_pods.of(key.namespace, name, max_age)
            if (is_ready(revision) and any(map(serves, pods))) or any(map(has_crashed, pods)):
                return None
            trouble = self.source.pods.trouble(revision) if revision else None
            said = trouble.text if trouble else readiness.said(condition(revision))
            is_final = condition(revision).get("reason") in ("ContainerMissing", "ProgressDeadlineExceeded")
            if is_final or (trouble and trouble.cause is Cause.NO_IMAGE):
                raise KnopsError(
                    f"its forwarder does not start ({said})", "Set forwarder_image to one that the source can pull"
                )
            return f"its forwarder to start ({said})"

        wait(key, awaited, self.options.wait_timeout, self._run.progress, _START_POLL_SECONDS)
        return not any(map(has_crashed, pods))

    def remove_forwarders(self, but: Collection[str] = ()) -> None:
        """Deletes those that the Service no longer names, once the last requests have left them."""
        cluster, key = self.source.cluster, self.shift.key
        named = {*but, *(t["revisionName"] for t in shifted.forwarded(self._confirm_claim()))}
        found, _version = cluster.listing(api.REVISION, key.namespace, selector=f"{names.CONFIGURATION}={key.name}")
        idle = [obj for obj in found if shifted.is_forwarder(key_of(obj).name) and key_of(obj).name not in named]
        if any(map(is_ready, idle)):
            time.sleep(max(0.0, (self.result.let_go_at or time.monotonic()) + DRAIN_SECONDS - time.monotonic()))
        for obj in idle:
            with suppress(Deleted):
                self._delete(key_of(obj).name)

    def _delete(self, name: str) -> None:
        """A run that takes the Service over wakes a forwarder before it uses it, and the deletion then fails."""
        for attempts_left in reversed(range(_ATTEMPTS)):
            asleep = self._scale(name, is_watched=False)
            self._confirm_claim()
            version = asleep["metadata"]["resourceVersion"]
            try:
                self.source.cluster.delete(
                    api.REVISION, self.shift.key.namespace, name, uid=uid(asleep), resource_version=version
                )
                return
            except ApiError as error:
                if error.status != 409 or not attempts_left:
                    raise

    def _end_if_stopped(self) -> None:
        self._run.end_if_stopped()
        self._end_if_overtaken()

    def _end_if_overtaken(self) -> None:
        """Our copy may be from before the claim, so only the server can say that it is lost."""
        key = self.shift.key
        is_in_doubt = not self._run.claim.is_on(self.source.cache.get(api.SERVICE, key.namespace, key.name))
        if key in self._run.claimed[SOURCE] and (is_in_doubt or self.source.cache.fault(key.namespace)):
            self._confirm_claim()

    def _confirm_claim(self) -> Object:
        key = self.shift.key
        if not (service := self.source.cache.refresh(api.SERVICE, key.namespace, key.name)):
            raise Deleted("it has been deleted at the source meanwhile")
        self.result.after = service
        self._run.claim.check(service)
        return service
