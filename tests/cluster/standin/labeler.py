"""Marks the Revisions and Configurations that a Route uses, and unmarks those that it has let go."""

from tests.cluster.standin.conditions import is_failed, is_ready
from tests.cluster.standin.controller import Controller
from tests.cluster.standin.objects import (
    ROUTES,
    ROUTING_STATE,
    ROUTING_STATE_MODIFIED,
    controller_of,
    labels,
    name_of,
    now,
    routes_of,
)

FINALIZER = "routes.serving.knative.dev"


class Labeler(Controller):
    kind = "Route"
    tracked = ("Configuration", "Revision")

    async def process(self, route):
        finalizers = route["metadata"].get("finalizers", [])
        if "deletionTimestamp" in route["metadata"]:
            if FINALIZER in finalizers:
                await self._release(route, set())
                await self._set_finalizers(route, [each for each in finalizers if each != FINALIZER])
            return
        if FINALIZER not in finalizers:
            await self._set_finalizers(route, [*finalizers, FINALIZER])
        used = set(self._used(route))
        if is_ready(route) or is_failed(route):
            await self._release(route, used)
        for kind, name in used:
            if obj := self.track(route, kind, name):
                await self._mark(obj, routes_of(obj) | {name_of(route)})

    def _used(self, route):
        for target in route.get("status", {}).get("traffic", []) + route["spec"]["traffic"]:
            owner = target.get("configurationName")
            if name := target.get("revisionName"):
                revision = self.track(route, "Revision", name)
                if not revision:
                    continue
                yield "Revision", name
                owner = controller_of(revision).get("name")
            if configuration := owner and self.track(route, "Configuration", owner):
                yield "Configuration", owner
                created = configuration.get("status", {}).get("latestCreatedRevisionName")
                if created and target.get("latestRevision"):
                    yield "Revision", created

    async def _release(self, route, used):
        for kind in self.tracked:
            for obj in self.cache.list(kind, route["metadata"]["namespace"]):
                # A Revision that is pending and unrouted is never looked at.
                active = kind == "Configuration" or labels(obj).get(ROUTING_STATE) == "active"
                if active and name_of(route) in routes_of(obj) and (kind, name_of(obj)) not in used:
                    await self._mark(obj, routes_of(obj) - {name_of(route)})

    async def _mark(self, obj, routes):
        notes, marks = {}, {}
        if routes != routes_of(obj):
            notes[ROUTES] = ",".join(sorted(routes)) or None
        state = "active" if routes else "reserve"
        if obj["kind"] == "Revision" and labels(obj).get(ROUTING_STATE) != state:
            marks[ROUTING_STATE] = state
            notes[ROUTING_STATE_MODIFIED] = now()
        if notes:
            await self.cache.patch(obj["kind"], obj, {"metadata": {"annotations": notes, "labels": marks}})

    async def _set_finalizers(self, route, finalizers):
        metadata = {"finalizers": finalizers, "resourceVersion": route["metadata"]["resourceVersion"]}
        await self.cache.patch("Route", route, {"metadata": metadata})
