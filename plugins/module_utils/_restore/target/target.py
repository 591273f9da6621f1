# SPDX-License-Identifier: GPL-3.0-or-later
"""The target's state, read with one list per kind and namespace, and handed out as frozen snapshots."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from ..._cluster.cache import Cache
from ..._cluster.errors import if_allowed
from ..._core import names
from ..._core.bundle import Workload
from ..._core.objects import Key, Object, controls, is_being_deleted, key_of, label
from ..._core.parallel import each
from ..._core.parts import ServiceParts
from ..._core.progress import Progress
from ..._kinds import api, handler_of
from ..._kinds.api import Kind
from ..._kinds.namespace import why_terminating
from ..._source.awake import AwakeCluster
from ..drift import ownership
from .pods import Pods
from .state import TargetState

# How long to wait before planning: for Knative to catch up, and for a deletion to end.
_CATCH_UP_SECONDS = 10
_DELETION_SECONDS = 60


class Target:
    def __init__(self, cluster: AwakeCluster, progress: Progress | None = None) -> None:
        self.cluster = cluster
        # Where somebody is told of the wait, a namespace that is being deleted is waited out.
        self._progress = progress
        # Knative Serving's objects, which are watched while somebody waits.
        self.cache = Cache(cluster)
        # Those that were read and exist.
        self.namespaces: dict[str, Object] = {}
        self.pods = Pods(cluster)

    def read(self, workloads: list[Workload], objects: list[Object], patience: float) -> TargetState:
        """patience is how long to wait for what is being deleted, and for Knative to act on the last changes."""
        self.cluster.require_knative()
        namespaces = sorted({workload.namespace for workload in workloads})
        deadline = time.monotonic() + (patience if self._progress else 0)
        named = sorted({*namespaces, *(key_of(obj).namespace for obj in objects)} - {""})
        found = dict(zip(named, each(lambda name: self._namespace(name, deadline), named), strict=True))
        self.namespaces |= {name: obj for name, obj in found.items() if obj}
        self.load(namespaces)
        private = sorted({workload.namespace for workload in workloads if workload.private_tags})
        each(lambda name: if_allowed(lambda: self.cache.load(api.CORE_SERVICE, name)), private)
        kinds = self._kinds(objects)
        others = self.cluster.find(kinds)
        self.settle(workloads, patience)
        return TargetState(
            objects=others.objects,
            kinds=kinds,
            unreadable=others.unreadable,
            title=self.cluster.title,
            kubectl=self.cluster.kubectl(),
            services={workload.key: self.parts(workload.key) for workload in workloads},
            absent_namespaces=frozenset(name for name, obj in found.items() if obj == {}),
            terminating_namespaces=frozenset(name for name, obj in found.items() if is_being_deleted(obj)),
        )

    def refreshed(self, state: TargetState) -> TargetState:
        """With what the watches have seen since."""
        return replace(state, services={key: self.parts(key) for key in state.services})

    def load(self, namespaces: Iterable[str]) -> None:
        each(lambda what: self.cache.load(*what), [(kind, name) for name in namespaces for kind in api.SERVING_KINDS])

    def _namespace(self, name: str, deadline: float) -> Object | None:
        """Empty where there is none, and None where we may not look."""

        def look() -> Object | None:
            return if_allowed(lambda: self.cluster.get(api.NAMESPACE, "", name) or {})

        found = look()
        if self._progress and is_being_deleted(found):
            self._progress.say(f"Namespace {name} is still being deleted at the target. Waiting until it is gone.")
            while is_being_deleted(found) and time.monotonic() < deadline:
                self._progress.awaits(f"namespace {name}", why_terminating(found or {}))
                time.sleep(0.5)
                found = look()
            self._progress.awaits(f"namespace {name}", None)
        return found

    def _kinds(self, objects: list[Object]) -> dict[Key, Kind]:
        """Of those whose kind the target serves."""
        found = {key_of(obj): self.cluster.find_kind(obj["apiVersion"], obj["kind"]) for obj in objects}
        return {
            key: kind for key, kind in found.items() if kind and self.cluster.is_namespaced(kind) == bool(key.namespace)
        }

    @cached_property
    def _served(self) -> dict[tuple[str, str], Kind]:
        return {(kind.group, kind.name): kind for kind in self.cluster.every_kind}

    def presence(self, keys: Iterable[Key]) -> dict[Key, bool | None]:
        """Whether each of these objects exists; None where we may not look. No Secret's value is read."""
        kinds = {key: kind for key in keys if (kind := handler_of(key).kind or self._served.get(key[:2]))}
        found = self.cluster.find(kinds, only_metadata=True)
        return {key: None if key in found.unreadable else key in found.objects for key in kinds}

    def held(self, namespaces: Iterable[str]) -> dict[Key, Object]:
        """Each held Service, and each held Configuration that has no Service. The namespaces must have been loaded."""
        found = {}
        for namespace in namespaces:
            services = self.cache.all(api.SERVICE, namespace)
            for name, configuration in sorted(self.cache.all(api.CONFIGURATION, namespace).items()):
                if ServiceParts(services.get(name), configuration).is_held:
                    obj = services.get(name) or configuration
                    found[key_of(obj)] = obj
        return found

    def parts(self, key: Key) -> ServiceParts:
        """What the target has now under the name of a Service, or of a Configuration that no Service owns."""
        cache, namespace, name = self.cache, key.namespace, key.name
        configuration = cache.get(api.CONFIGURATION, namespace, name)
        revisions = {
            revision: obj
            for revision, obj in cache.of_service(api.REVISION, namespace, name).items()
            if label(obj, names.CONFIGURATION) or controls(configuration, obj)
        }
        return ServiceParts(
            service=cache.get(api.SERVICE, namespace, name),
            configuration=configuration,
            route=cache.get(api.ROUTE, namespace, name) if key.kind == "Service" else None,
            revisions=revisions,
            namespace_revisions=cache.all(api.REVISION, namespace),
            core_services=cache.of_service(api.CORE_SERVICE, namespace, name),
        )

    def settle(self, workloads: list[Workload], patience: float, *, is_our_deletion: bool = False) -> None:
        """Wait a little for what is being deleted, and for Knative to act on the last changes."""
        started = time.monotonic()
        # Somebody else's deletion may never end. After ours, giving up would leave a Service down.
        for_deletion = patience if is_our_deletion else min(patience, _DELETION_SECONDS)

        def is_moving(workload: Workload) -> bool:
            parts, waited = self.parts(workload.key), time.monotonic() - started
            if ownership.leaving(parts, [revision.name for revision in workload.revisions]):
                return waited < for_deletion
            return ownership.catching_up(parts) and waited < min(patience, _CATCH_UP_SECONDS)

        def wait(workload: Workload) -> None:
            with self.cache.following(workload.namespace, workload.name) as changed:
                while is_moving(workload):
                    changed.wait(0.25)
                    changed.clear()

        each(wait, list(filter(is_moving, workloads)))
