# SPDX-License-Identifier: GPL-3.0-or-later
"""Objects of a file that cannot be read. One refuses the file only if the task would have taken it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from ..._core import shapes
from ..._core.bundle import Bundle, Workload
from ..._core.errors import KnopsError
from ..._core.lists import shortened
from ..._core.objects import SERVING_GROUP, Key, Object, dig
from ..._kinds import POD_KINDS, category, is_backed_up
from ..._kinds.sink_binding import is_sink_binding
from ..._references.graph import Graph
from ..selection import Selection

_SHOWN = 3


class Broken(NamedTuple):
    # The name is "" where it is not known.
    key: Key
    # None where it could not even be parsed.
    content: Object | None
    error: KnopsError


def identify(obj: Any) -> Key | None:
    """The key of an object of any shape, as far as it shows. None if it could be in any namespace."""
    version, kind = dig(obj, "apiVersion"), dig(obj, "kind")
    namespace, name = dig(obj, "metadata", "namespace") or "", dig(obj, "metadata", "name")
    if not isinstance(dig(obj, "metadata"), dict) or not isinstance(namespace, str):
        return None
    if not shapes.NAMESPACE.pattern.fullmatch(namespace):
        return None
    if not (isinstance(version, str) and isinstance(kind, str) and isinstance(name, str)):
        return Key("", "", namespace, "")
    return Key(version.rpartition("/")[0], kind, namespace, name if shapes.NAME.pattern.fullmatch(name) else "")


class BrokenObjects:
    """Holds errors back until the whole file is read, and it is known what the selected Services use."""

    def __init__(self, params: Object | None) -> None:
        self._params = params
        self._held: list[Broken] = []

    def hold(self, key: Key | None, content: Object | None, error: KnopsError) -> None:
        if self._params is None or key is None:
            raise error
        self._held.append(Broken(key, content, error))

    @contextmanager
    def holding(self, obj: Any) -> Iterator[None]:
        """An error in the block is about this object."""
        try:
            yield
        except KnopsError as error:
            self.hold(identify(obj), obj, error)

    def judge(self, bundle: Bundle) -> None:
        """Raise the first error that concerns the task, or else warn of them all."""
        if not self._held or self._params is None:
            return
        wanted = _Wanted(bundle, self._params)
        for broken in self._held:
            if wanted.includes(broken):
                raise broken.error
        skipped = [f"Skipped, since it is not selected: {broken.error.cause}." for broken in self._held]
        bundle.warnings += shortened(skipped, _SHOWN, "Skipped {} more broken objects that are not selected.")


class _Wanted:
    """What a task would take from a file. In doubt, it would."""

    def __init__(self, bundle: Bundle, params: Object) -> None:
        self._selection = Selection.from_params(params)
        if self._selection.with_dependencies:
            # Which Services are called cannot be told while some are broken.
            self._selection = replace(self._selection, namespaces=[], names=[], labels=[], query=None)
        routed = {dig(obj, "metadata", "namespace") for obj in bundle.objects if obj["kind"] == "Route"}
        self._workloads = [
            workload
            for workload in bundle.workloads
            if self._selection.covers(workload) or (workload.kind == "Configuration" and workload.namespace in routed)
        ]
        self._namespaces = {workload.namespace for workload in self._workloads}
        self._used = set(Graph(bundle.objects).belonging(self._workloads))

    def includes(self, broken: Broken) -> bool:
        key = broken.key
        if (key.group, key.kind) == ("", "Namespace"):
            return not key.name or key.name in self._namespaces
        in_scope = not self._selection.namespaces or key.namespace in self._selection.namespaces
        if in_scope and (not key.name or self._stands_alone(broken)):
            return True
        if key.group == SERVING_GROUP and key.kind in ("Service", "Configuration", "Route") and self._selects(broken):
            return True
        if not key.name or (key.group, key.kind) == (SERVING_GROUP, "Service") or not self._is_included(key):
            return False
        if key in self._used:
            return True
        if key.group == "" and key.kind in POD_KINDS:
            return False
        if broken.content is None or is_sink_binding(key):
            return key.namespace in self._namespaces
        # Its fields cannot be trusted, so any word in it may be a reference.
        words = set(re.findall(r"[a-z0-9-]+", json.dumps(broken.content)))
        return any(_may_belong(key, words, workload) for workload in self._workloads)

    def _stands_alone(self, broken: Broken) -> bool:
        """It needs no Service to be taken. Unless told otherwise, a backup gives the further kinds that it holds."""
        if self._selection.names_kind(broken.key):
            return True
        takes_all = self._selection.include is None and not self._selection.include_kinds
        content = broken.content
        return takes_all and content is not None and identify(content) == broken.key and not is_backed_up(content)

    def _selects(self, broken: Broken) -> bool:
        key = broken.key
        if broken.content is not None and "spec" in broken.content and identify(broken.content) == key:
            try:
                shapes.check(broken.content["metadata"], {"labels": {"*": str}}, "")
                return self._selection.covers_object(broken.content)
            except KnopsError:
                pass
        stub = {"apiVersion": "", "kind": key.kind, "metadata": {"name": key.name, "namespace": key.namespace}}
        return replace(self._selection, labels=[], query=None).covers_object(stub)

    def _is_included(self, key: Key) -> bool:
        include = self._selection.include
        if include is None or key.kind in ("Service", "Configuration", "Revision", "Route"):
            return True
        return (key.group == "" and key.kind not in POD_KINDS) or category(key) in include


def _may_belong(key: Key, words: set[str], workload: Workload) -> bool:
    if key.namespace != workload.namespace:
        return {workload.namespace, workload.name} <= words
    revisions = {workload.latest_created, *(target.get("revisionName") for target in workload.targets)}
    return workload.name in words or not words.isdisjoint(revisions)
