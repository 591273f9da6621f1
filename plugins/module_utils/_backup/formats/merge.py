# SPDX-License-Identifier: GPL-3.0-or-later
"""Join the bundles of several files. In a tree, what several Services use is in the file of each."""

from __future__ import annotations

from ..._core.bundle import Bundle
from ..._core.errors import KnopsError
from ..._core.objects import Key, Object, key_of
from .broken import BrokenObjects


def twice(what: object, first: str, second: str) -> KnopsError:
    return KnopsError(
        f"{what} is there twice with different content, in {first} and in {second}",
        "remove one or, if they are in two files, give one file at a time",
    )


class Merger:
    def __init__(self, broken: BrokenObjects) -> None:
        self.bundle = Bundle()
        self._broken = broken
        self._seen: dict[Key, tuple[object, str]] = {}

    def add(self, part: Bundle, places: dict[Key, str], origin: str) -> None:
        def is_new(key: Key, value: object, content: Object | None) -> bool:
            # A Service and a Configuration of one name cannot both be restored.
            slot = key._replace(kind="Service") if key.kind == "Configuration" else key
            if slot not in self._seen:
                self._seen[slot] = value, places.get(key, origin)
                return True
            if self._seen[slot][0] != value:
                self._broken.hold(key, content, twice(key, self._seen[slot][1], places.get(key, origin)))
            return False

        self.bundle.workloads += [w for w in part.workloads if is_new(w.key, w, w.manifest)]
        self.bundle.objects += [obj for obj in part.objects if is_new(key_of(obj), obj, obj)]
        for name, labels in part.namespaces.items():
            if is_new(Key("", "Namespace", "", name), labels, None):
                self.bundle.namespaces[name] = labels
        # A file of an earlier release has none, and does not disagree with one that has.
        self.bundle.namespace_annotations |= part.namespace_annotations
        self.bundle.unknown.update(part.unknown)
        self.bundle.warnings += part.warnings
