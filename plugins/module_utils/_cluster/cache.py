# SPDX-License-Identifier: GPL-3.0-or-later
"""A copy in memory of some kinds in some namespaces, like an informer's: listed, and watched while somebody waits."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from .._core import names
from .._core.errors import KnopsError
from .._core.objects import Object, configuration_of, dig
from .._kinds import api
from .._kinds.api import Kind
from .client import Cluster
from .errors import ApiError

_POLL_SECONDS = 1.0


def _service_name(kind: Kind, obj: Object) -> str:
    """The name of the Service that an object is part of."""
    if kind == api.REVISION:
        return configuration_of(obj) or ""
    if kind == api.CORE_SERVICE:
        return str(dig(obj, "metadata", "labels", names.ROUTE))
    return str(obj["metadata"]["name"])


def _age(version: str) -> int:
    return int(version) if version.isdecimal() else 0


class _Store:
    """One kind in one namespace."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.objects: dict[str, Object] = {}
        self.by_service: dict[str, set[str]] = defaultdict(set)
        self.deleted: set[str] = set()
        self.version = ""
        self.watched = False
        self._snapshot: dict[str, Object] | None = None

    def snapshot(self) -> dict[str, Object]:
        """The objects now. Later changes do not show in it."""
        if self._snapshot is None:
            self._snapshot = dict(self.objects)
        return self._snapshot

    def put(self, obj: Object) -> None:
        """Replies and events overtake each other, so only the newer one counts."""
        meta = obj["metadata"]
        known = self.objects.get(meta["name"])
        if meta["uid"] in self.deleted:
            return
        if known and _age(known["metadata"]["resourceVersion"]) > _age(meta["resourceVersion"]):
            return
        if known:
            self.by_service[_service_name(self.kind, known)].discard(meta["name"])
        self.objects[meta["name"]] = obj
        self._snapshot = None
        self.by_service[_service_name(self.kind, obj)].add(meta["name"])

    def drop(self, obj: Object) -> None:
        meta = obj["metadata"]
        self.deleted.add(meta["uid"])
        known = self.objects.get(meta["name"])
        if known and known["metadata"]["uid"] == meta["uid"]:
            del self.objects[meta["name"]]
            self._snapshot = None
            self.by_service[_service_name(self.kind, known)].discard(meta["name"])


class Cache:
    """The objects that it hands out are shared: read them, never change them."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self._lock = threading.RLock()
        self._stores: dict[str, dict[Kind, _Store]] = defaultdict(dict)
        self._listeners: dict[str, dict[threading.Event, str]] = defaultdict(dict)
        self._faults: dict[str, KnopsError] = {}

    def load(self, kind: Kind, namespace: str) -> None:
        items, version = self.cluster.listing(kind, namespace, selector=_selector(kind))
        with self._lock:
            store = self._stores[namespace].setdefault(kind, _Store(kind))
            listed = {item["metadata"]["uid"] for item in items}
            for known in list(store.objects.values()):
                meta = known["metadata"]
                if meta["uid"] not in listed and _age(meta["resourceVersion"]) <= _age(version):
                    store.drop(known)
            for item in items:
                store.put(item)
            store.version = version
            for changed in self._listeners[namespace]:
                changed.set()

    def get(self, kind: Kind, namespace: str, name: str) -> Object | None:
        store = self._stores[namespace].get(kind)
        return store.objects.get(name) if store else None

    def all(self, kind: Kind, namespace: str) -> dict[str, Object]:
        with self._lock:
            store = self._stores[namespace].get(kind)
            return store.snapshot() if store else {}

    def of_service(self, kind: Kind, namespace: str, name: str) -> dict[str, Object]:
        with self._lock:
            store = self._stores[namespace].get(kind)
            return {member: store.objects[member] for member in store.by_service.get(name, ())} if store else {}

    def note(self, kind: Kind, obj: Object, *, deleted: bool = False) -> None:
        namespace = obj["metadata"].get("namespace", "")
        with self._lock:
            if store := self._stores[namespace].get(kind):
                (store.drop if deleted else store.put)(obj)
                service_name = _service_name(kind, obj)
                for changed, name in self._listeners[namespace].items():
                    if name == service_name:
                        changed.set()

    def refresh(self, kind: Kind, namespace: str, name: str) -> Object | None:
        """Ask the server, where the copy has proved to be behind."""
        known, found = self.get(kind, namespace, name), self.cluster.get(kind, namespace, name)
        if obj := found or known:
            self.note(kind, obj, deleted=not found)
        return found

    @contextmanager
    def following(self, namespace: str, name: str) -> Iterator[threading.Event]:
        """Keep the namespace current. The event is set whenever a part of the named Service changes."""
        changed = threading.Event()
        with self._lock:
            self._listeners[namespace][changed] = name
            for store in self._stores[namespace].values():
                if not store.watched:
                    store.watched = True
                    threading.Thread(target=self._follow, args=(store, namespace), daemon=True).start()
        try:
            yield changed
        finally:
            with self._lock:
                del self._listeners[namespace][changed]

    def fault(self, namespace: str) -> KnopsError | None:
        """Why the copy of a namespace is not being kept current, if it is not."""
        return self._faults.get(namespace)

    def _follow(self, store: _Store, namespace: str) -> None:
        may_watch, expired = True, False
        while True:
            with self._lock:
                if not self._listeners[namespace]:
                    store.watched = False
                    return
            started = time.monotonic()
            try:
                if expired or not may_watch:
                    self.load(store.kind, namespace)
                    expired = False
                self._faults.pop(namespace, None)
                if may_watch:
                    self._watch(store, namespace)
            except KnopsError as error:
                status = error.status if isinstance(error, ApiError) else 0
                if may_watch and status in (403, 405):
                    may_watch = False
                elif status != 410:
                    self._faults[namespace] = error
                expired = True
            quickest = 0.2 if may_watch and namespace not in self._faults else _POLL_SECONDS
            time.sleep(max(0.0, started + quickest - time.monotonic()))

    def _watch(self, store: _Store, namespace: str) -> None:
        for change, obj in self.cluster.watch(store.kind, namespace, store.version, _selector(store.kind)):
            if change != "BOOKMARK":
                self.note(store.kind, obj, deleted=change == "DELETED")
            store.version = obj["metadata"]["resourceVersion"]


def _selector(kind: Kind) -> str:
    return names.ROUTE if kind == api.CORE_SERVICE else ""
