# SPDX-License-Identifier: GPL-3.0-or-later
"""A cluster's API: requests under the retry policy, paged lists, watches."""

from __future__ import annotations

import contextlib
import json
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlencode

from .._errors import KnopsError
from .._model.objects import Object
from . import connection, kinds, retry
from .credentials import Credentials
from .errors import ApiError
from .kinds import Kind
from .retry import Failure
from .transport import Dropped, Transport

PAGE = 250
# Short, so that a dead link is noticed and a watch that nobody needs ends by itself.
WATCH_SECONDS = 15
_REPLY_SECONDS = 70
_ONLY_METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')


class Cluster:
    def __init__(self, params: Object, role: str) -> None:
        try:
            context = connection.resolve(params, os.environ)
        except KnopsError as error:
            raise KnopsError(f"Cannot connect to the {role}. {error}") from None
        self._transport = Transport(context)
        self._credentials = Credentials(context)
        self._reached = False
        self._calm_at = 0.0
        self._lock = threading.Lock()
        self._resources: dict[str, list[Object]] = {}
        self._watches: set[Any] = set()
        self.namespace = context.namespace
        self.title = f"the {role} ({', '.join(filter(None, (context.name, self._transport.address)))})"
        # Each of the server's warnings once, in order.
        self.warnings: dict[str, None] = {}

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_exception: object) -> None:
        for response in list(self._watches):
            with contextlib.suppress(AttributeError, ValueError, RuntimeError, OSError):
                response.shutdown()
        self._transport.close()

    def read(self, path: str, action: str) -> Object | None:
        try:
            return self._call("GET", path, action)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def get(self, kind: Kind, namespace: str, name: str) -> Object | None:
        found = self.read(kind.path(namespace, name), f"read {_title(kind, namespace, name)}")
        return found and _slim(found, kind)

    def create(self, kind: Kind, obj: Object, *, dry_run: bool = False) -> Object:
        meta = obj.get("metadata", {})
        namespace = meta.get("namespace", "")
        action = f"create {_title(kind, namespace, meta.get('name', ''))}"
        return _slim(self._call("POST", kind.path(namespace) + _flags(dry_run), action, obj), kind)

    def patch(
        self, kind: Kind, namespace: str, name: str, operations: list[Object], *, dry_run: bool = False
    ) -> Object:
        path, action = kind.path(namespace, name) + _flags(dry_run), f"change {_title(kind, namespace, name)}"
        return _slim(self._call("PATCH", path, action, operations), kind)

    def listing(
        self,
        kind: Kind,
        namespace: str,
        *,
        selector: str = "",
        keep: Callable[[Object], bool] | None = None,
        only_metadata: bool = False,
    ) -> tuple[list[Object], str]:
        """The objects and the list's resource version. The namespace "" is all of them."""
        action = f"list {kind.resource} in {'namespace ' + namespace if namespace else 'the whole cluster'}"
        items: list[Object] = []
        token, restarts = "", 0
        while True:
            query = urlencode(
                {k: v for k, v in (("limit", PAGE), ("labelSelector", selector), ("continue", token)) if v}
            )
            try:
                page = self._call("GET", f"{kind.path(namespace)}?{query}", action, only_metadata=only_metadata)
            except ApiError as error:
                restarts += 1
                if error.status != 410 or restarts >= retry.ATTEMPTS:
                    raise
                items, token = [], ""
                continue
            items += filter(keep, (_slim(item, kind) for item in page.get("items") or []))
            meta = page.get("metadata") or {}
            if not (token := meta.get("continue") or ""):
                return items, meta.get("resourceVersion", "")

    def watch(self, kind: Kind, namespace: str, version: str, selector: str = "") -> Iterator[tuple[str, Object]]:
        """Events until the server, or the link, ends the watch. An expired version is an ApiError with status 410."""
        query = {"watch": 1, "resourceVersion": version, "timeoutSeconds": WATCH_SECONDS, "allowWatchBookmarks": "true"}
        path = f"{kind.path(namespace)}?{urlencode({**query, 'labelSelector': selector})}"
        action = f"watch {kind.resource} in namespace {namespace}"
        response = self._exchange("GET", path, action, None, {}, streaming=True)
        self._watches.add(response)
        try:
            with contextlib.suppress(Dropped, ValueError), self._transport.reading():
                for line in _lines(response):
                    event = json.loads(line)
                    if event["type"] == "ERROR":
                        raise ApiError(action, self.title, Failure(event["object"].get("code", 500), "", "it ended"))
                    yield event["type"], _slim(event["object"], kind)
        finally:
            self._watches.discard(response)
            response.close()

    def resources(self, api_version: str) -> list[Object]:
        """What an API version serves; nothing where it is not installed."""
        with self._lock:
            if api_version not in self._resources:
                found = self.read(kinds.api_path(api_version), f"look for {api_version}") or {}
                self._resources[api_version] = [r for r in found.get("resources") or [] if "/" not in r["name"]]
            return self._resources[api_version]

    def find_kind(self, api_version: str, name: str) -> Kind | None:
        if api_version == "v1":
            return kinds.CORE.get(name)
        return next(
            (Kind(api_version, name, r["name"]) for r in self.resources(api_version) if r["kind"] == name), None
        )

    def require_knative(self) -> None:
        if not self.find_kind(kinds.SERVICE.api_version, "Service"):
            raise KnopsError(
                f"Knative Serving is not installed at {self.title}, which has no {kinds.SERVICE.api_version}: "
                "install it, or check the context."
            )

    def _call(self, method: str, path: str, action: str, body: object = None, *, only_metadata: bool = False) -> Object:
        headers = {"Accept": _ONLY_METADATA if only_metadata else "application/json", "Accept-Encoding": "gzip"}
        if body is not None:
            headers["Content-Type"] = "application/json-patch+json" if method == "PATCH" else "application/json"
        reply: Object = self._exchange(
            method, path, action, None if body is None else json.dumps(body).encode(), headers
        )
        return reply

    def _exchange(
        self, method: str, path: str, action: str, body: bytes | None, headers: dict[str, str], streaming: bool = False
    ) -> Any:
        attempt = 0
        while True:
            attempt += 1
            time.sleep(max(0.0, self._calm_at - time.monotonic()))
            proof, limit = self._credentials.current(), retry.ATTEMPTS
            try:
                wait = 2 * WATCH_SECONDS if streaming else _REPLY_SECONDS
                response = self._transport.send(method, path, body, headers, proof, wait)
                self._reached = True
                reply = response if streaming and response.status == 200 else self._decode(response, action)
            except Dropped as error:
                reply = Failure(0, "", str(error))
                if not self._reached:
                    limit = retry.ATTEMPTS_UNREACHED * (2 if error.connected else 1)
            if not isinstance(reply, Failure):
                return reply
            if reply.status == 401 and attempt < retry.ATTEMPTS_UNREACHED and self._credentials.renew(proof):
                continue
            if not reply.is_passing or attempt >= limit:
                raise ApiError(action, self.title, reply)
            pause = retry.pause(reply, attempt)
            if reply.status == 429:
                # The server asks all of us to slow down, not one thread.
                self._calm_at = time.monotonic() + min(pause, 0.1 * attempt)
            time.sleep(pause)

    def _decode(self, response: Any, action: str) -> Object | Failure:
        with self._transport.reading():
            data = response.read()
        response.release_conn()
        for text in _WARNING.findall(response.headers.get("Warning", "")):
            # A template and its Revision draw the same warning, but for the start of the field's path.
            self.warnings[re.sub(r"\\(.)", r"\1", text).replace("spec.template.", "")] = None
        try:
            reply = json.loads(data)
        except ValueError:
            reply = None
        if 200 <= response.status < 300 and isinstance(reply, dict):
            return reply
        if response.status < 400:
            raise KnopsError(f"Cannot {action} at {self.title}: that is no Kubernetes API server. Check the address.")
        status = reply if isinstance(reply, dict) else {}
        detail = " ".join(str(status.get("message") or response.reason).split())[:1500]
        return Failure(response.status, str(status.get("reason", "")), detail, response.headers.get("Retry-After", ""))


def _title(kind: Kind, namespace: str, name: str) -> str:
    return f"{kind.name} {'/'.join(filter(None, (namespace, name)))}".strip()


def _flags(dry_run: bool) -> str:
    return "?dryRun=All" if dry_run else ""


def _slim(obj: Object, kind: Kind) -> Object:
    """Add the type, which lists of core kinds leave out. Of the managed fields, half of the bytes, keep who wrote."""
    obj["apiVersion"], obj["kind"] = kind.api_version, kind.name
    meta = obj.setdefault("metadata", {})
    managers = {entry.get("manager") for entry in meta.pop("managedFields", None) or []}
    if "argocd-controller" in managers:
        meta["managedFields"] = [{"manager": "argocd-controller"}]
    return obj


def _lines(response: Any) -> Iterator[bytes]:
    rest = b""
    # Without chunks, as behind some proxies, a read of a fixed size would wait for more events.
    chunks = response.stream(None) if response.chunked else iter(response._fp.readline, b"")
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from filter(None, lines)
