# SPDX-License-Identifier: GPL-3.0-or-later
"""The target's state, read with one list per kind and namespace."""

from __future__ import annotations

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from .._cluster import kinds
from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._cluster.kinds import Kind
from .._cluster.mirror import Mirror
from .._cluster.parallel import each
from .._model import names
from .._model.bundle import Workload
from .._model.objects import Key, Object, controls, dig, key_of, label
from .._plan import ownership
from .._plan.site import Site

_Value = TypeVar("_Value")
# How long to wait before planning: for Knative to catch up, and for a deletion to end.
_CATCH_UP_SECONDS = 10
_DELETION_SECONDS = 60
_SYSTEM = "knative-serving"


def if_allowed(read: Callable[[], _Value]) -> _Value | None:
    """For what a tenant may not read, and we can do without."""
    try:
        return read()
    except ApiError as error:
        if error.status != 403:
            raise
        return None


class Target:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.mirror = Mirror(cluster)
        self.absent: set[str] = set()
        self.terminating: set[str] = set()
        self.kinds: dict[Key, Kind] = {}
        self.objects: dict[Key, Object] = {}
        # Kinds that we may not list, by namespace.
        self.unreadable: set[tuple[Kind, str]] = set()

    def read(self, workloads: list[Workload], patience: float = 0) -> None:
        self.cluster.require_knative()
        namespaces = sorted({workload.namespace for workload in workloads})
        each(lambda name: self._read_namespace(name, time.monotonic() + min(patience, _DELETION_SECONDS)), namespaces)
        each(
            lambda what: self.mirror.load(*what), [(kind, name) for name in namespaces for kind in kinds.SERVING_KINDS]
        )
        private = sorted({workload.namespace for workload in workloads if workload.private_tags})
        each(lambda name: if_allowed(lambda: self.mirror.load(kinds.CORE_SERVICE, name)), private)

    def _read_namespace(self, name: str, deadline: float) -> None:
        while True:
            found = if_allowed(lambda: self.cluster.get(kinds.NAMESPACE, "", name) or {})
            leaving = dig(found, "metadata", "deletionTimestamp")
            if not leaving or time.monotonic() >= deadline:
                break
            time.sleep(0.5)
        (self.absent.add if found == {} else self.absent.discard)(name)
        (self.terminating.add if leaving else self.terminating.discard)(name)

    def read_objects(self, wanted: list[Object]) -> None:
        lists: dict[tuple[Kind, str], set[Key]] = defaultdict(set)
        for obj in wanted:
            key = key_of(obj)
            self.objects.pop(key, None)
            if kind := self.cluster.find_kind(obj["apiVersion"], key.kind):
                self.kinds[key] = kind
                lists[kind, key.namespace].add(key)

        def read(what: tuple[Kind, str]) -> None:
            found = if_allowed(lambda: self.cluster.listing(*what, keep=lambda obj: key_of(obj) in lists[what])[0])
            if found is None:
                self.unreadable.add(what)
            self.objects.update({key_of(obj): obj for obj in found or []})

        each(read, list(lists))

    def presence(self, keys: Iterable[Key]) -> dict[Key, bool | None]:
        """Whether each of these core objects exists; None where we may not look. No Secret's value is read."""
        wanted = set(keys)
        lists = sorted({(kinds.CORE[key.kind], key.namespace) for key in wanted})

        def read(what: tuple[Kind, str]) -> set[str] | None:
            found = if_allowed(lambda: self.cluster.listing(*what, only_metadata=True)[0])
            return None if found is None else {obj["metadata"]["name"] for obj in found}

        present = dict(zip(lists, each(read, lists), strict=True))
        return {
            key: None if (there := present[kinds.CORE[key.kind], key.namespace]) is None else key.name in there
            for key in wanted
        }

    def site(self, workload: Workload) -> Site:
        mirror, namespace, name = self.mirror, workload.namespace, workload.name
        service, configuration, route = (mirror.get(kind, namespace, name) for kind in kinds.SERVING_KINDS[:3])
        family = mirror.family(kinds.REVISION, namespace, name)
        return Site(
            service,
            configuration,
            route if workload.kind == "Service" else None,
            {n: obj for n, obj in family.items() if label(obj, names.CONFIGURATION) or controls(configuration, obj)},
            lambda revision: mirror.get(kinds.REVISION, namespace, revision),
            mirror.family(kinds.CORE_SERVICE, namespace, name),
        )

    def settle(self, workloads: list[Workload], patience: float) -> None:
        """Wait a little for what is being deleted, and for Knative to act on the last changes."""
        started = time.monotonic()

        def is_moving(workload: Workload) -> bool:
            site, waited = self.site(workload), time.monotonic() - started
            if ownership.leaving(site, [revision.name for revision in workload.revisions]):
                return waited < min(patience, _DELETION_SECONDS)
            return ownership.catching_up(site) and waited < min(patience, _CATCH_UP_SECONDS)

        def wait(workload: Workload) -> None:
            with self.mirror.following(workload.namespace, workload.name) as bell:
                while is_moving(workload):
                    bell.wait(0.25)
                    bell.clear()

        each(wait, list(filter(is_moving, workloads)))

    def rollouts(self) -> bool | None:
        """Whether the cluster's own setting asks for gradual rollouts."""
        settings = if_allowed(lambda: self.cluster.get(kinds.CONFIG_MAP, _SYSTEM, "config-network"))
        if settings is None:
            return None
        return any(str(dig(settings, "data", key) or "").strip("0") for key in ("rollout-duration", "rolloutDuration"))

    def release(self) -> tuple[int, int] | None:
        """Knative's release, where its namespace says it."""
        namespace = if_allowed(lambda: self.cluster.get(kinds.NAMESPACE, "", _SYSTEM))
        found = re.match(r"v?(\d+)\.(\d+)", label(namespace, "app.kubernetes.io/version"))
        return (int(found[1]), int(found[2])) if found else None
