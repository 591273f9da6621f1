# SPDX-License-Identifier: GPL-3.0-or-later
"""Collect the objects of dumps, exports and hand-written manifests, and make one Bundle of them."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from typing import Any

from ..._core import image_names, shapes
from ..._core.bundle import Bundle
from ..._core.errors import KnopsError
from ..._core.lists import some
from ..._core.objects import SERVING, SERVING_GROUP, Key, Object, condition, dig, generation_label, key_of
from ..._core.traffic import resolve, with_traffic
from ..._kinds import KNOWN_KINDS, api, handler_of, is_backed_up, kind_names, schema
from ..._kinds.secret import unversioned
from .. import clean
from ..assemble import assemble
from . import kn, known, old_releases, replay
from .broken import BrokenObjects, identify
from .format import Found
from .merge import twice

_KINDS = {kind.lower(): kind for kind in (*(kind.name for kind in api.SERVING_KINDS), *KNOWN_KINDS, "List", kn.KIND)}


def has_sops(document: Any) -> bool:
    """A SopsSecret is meant to be applied as it is: an operator decrypts it."""
    return bool(dig(document, "sops", "mac")) and document.get("kind") != "SopsSecret"


def encrypted(place: str) -> KnopsError:
    return KnopsError(f"{place} is encrypted with SOPS", "decrypt a copy with 'sops --decrypt' and use that")


class Collector:
    def __init__(self, broken: BrokenObjects, include_kinds: list[str]) -> None:
        self.skipped: Counter[str] = Counter()
        self.found: dict[Key, Found] = {}
        self._broken = broken
        self._include_kinds = include_kinds
        self._warnings: list[str] = []

    def add(self, documents: list[tuple[Any, str]]) -> None:
        """The documents of one file, each with its place. Like the items of a List, they may be steps of a replay."""
        items = [item for document, place in documents for item in self._unwrapped(document, place)]
        for item in replay.read(items):
            with self._broken.holding(item.obj):
                self._keep(item)

    def _unwrapped(self, document: Any, place: str) -> list[Found]:
        if isinstance(document, list):
            return self._items(document, place, "", {})
        if not isinstance(document, dict):
            raise KnopsError(f"{place}: this is no Kubernetes object", "give manifests, an export or a backup")
        try:
            shapes.check(document, {"apiVersion!": str, "kind!": str}, place)
        except KnopsError as error:
            self._broken.hold(None if "items" in document else identify(document), document, error)
            return []
        kind = document["kind"]
        for format in known.FORMATS:
            if format.unpack and format.claims(document):
                found = []
                with self._broken.holding(format.subject(document)):
                    if has_sops(document):
                        raise encrypted(place)
                    found = format.unpack(document, place, self._warnings)
                for item in found:
                    old_releases.translate(item.obj, self._warnings)
                return found
        # A list has no name. An AccessList, say, has one.
        if "items" in document and (
            kind == "List" or (kind.endswith("List") and not dig(document, "metadata", "name"))
        ):
            if has_sops(document):
                raise encrypted(place)
            shapes.check(document, {"items": list}, place)
            # The API server leaves the type out of the items of a typed list.
            implied = {"apiVersion": document["apiVersion"], "kind": kind[:-4]} if kind != "List" else {}
            return self._items(document.get("items", []), place, "items", implied)
        with self._broken.holding(document):
            return self._object(document, place)
        return []

    def _object(self, obj: Object, place: str) -> list[Found]:
        if obj["apiVersion"] == "v1" or obj["apiVersion"].startswith(SERVING_GROUP + "/"):
            old_releases.translate(obj, self._warnings)
        if not is_backed_up(obj) and not self._is_further(obj):
            self._skip(obj, place)
            return []
        if has_sops(obj):
            raise encrypted(place)
        schema.check(obj, place)
        key = key_of(obj)
        if api.DOMAIN_MAPPING.has(key):
            obj["apiVersion"] = api.DOMAIN_MAPPING.api_version
        elif api.NAMESPACE.has(key) or not handler_of(key).namespaced:
            obj["metadata"].pop("namespace", None)
        return [Found(obj, place)]

    def _is_further(self, obj: Object) -> bool:
        key = identify(obj)
        return bool(key and key.namespace and kind_names.matches(self._include_kinds, key))

    def _skip(self, obj: Object, place: str) -> None:
        kind = obj["kind"] if obj["kind"].isalnum() else repr(obj["kind"])
        # Skipping a typing error would restore the rest without it, and report success. What has a UID is none.
        if not dig(obj, "metadata", "uid") and kind == "Service" and dig(obj, "spec", "template", "spec", "containers"):
            error = KnopsError(f"{place}: this Service has a template", f"set its apiVersion to {SERVING}")
            self._broken.hold(identify({**obj, "apiVersion": SERVING}), obj, error)
        elif meant := _misspelt(obj):
            error = KnopsError(f"{place}: Kubernetes knows no kind {obj['kind'][:63]!r}", f"write {meant}")
            self._broken.hold(None if meant in ("List", kn.KIND) else identify({**obj, "kind": meant}), obj, error)
        else:
            self.skipped["core Service" if (obj["apiVersion"], kind) == ("v1", "Service") else kind[:63]] += 1

    def _items(self, items: list[Any], place: str, field: str, implied: Object) -> list[Found]:
        found = []
        for index, item in enumerate(items):
            found += self._unwrapped(
                {**implied, **item} if isinstance(item, dict) else item, f"{place}, {field}[{index}]"
            )
        return replay.read(found)

    def _keep(self, item: Found) -> None:
        key = key_of(item.obj)
        first = self.found.setdefault(key, item)
        if first is not item:
            if not _same(first.obj, item.obj):
                raise twice(key, first.place, item.place)
            self.found[key] = max(first, item, key=lambda found: _knowledge(found.obj))

    def bundle(self) -> Bundle:
        objects = [found.obj for found in self.found.values()]
        for format in known.FORMATS:
            if format.fit:
                format.fit(objects, self._warnings)
        bundle = assemble(objects)
        bundle.warnings[:0] = self._warnings
        bundle.warnings += self._unknowns(bundle)
        bundle.warnings += self._other_splits(bundle)
        if self.skipped:
            counts = ", ".join(f"{count} {kind}" for kind, count in sorted(self.skipped.items()))
            bundle.warnings.append(f"Skipped what is not ours to restore: {counts}.")
        return bundle

    def _other_splits(self, bundle: Bundle) -> list[str]:
        """A Route that is not Ready goes on serving the last split that worked."""
        warnings = []
        for workload in bundle.workloads:
            head = self.found[workload.key].obj
            served = +Counter(with_traffic(resolve(dig(head, "status", "traffic") or [], "")))
            failed = condition(head).get("status") == "False"
            if failed and served and "" not in served and served != +Counter(with_traffic(workload.traffic)):
                split = ", ".join(f"{percent} % to {name}" for name, percent in sorted(served.items()))
                warnings.append(
                    f"{workload.title} was not Ready and still served {split}; the split in its spec is taken."
                )
        return warnings

    def _unknowns(self, bundle: Bundle) -> list[str]:
        unnumbered = [
            key.name
            for key, (obj, _place) in self.found.items()
            if key[:2] == (SERVING_GROUP, "Revision") and not generation_label(obj)
        ]
        unpinned = [
            revision.name
            for workload in bundle.workloads
            for revision in workload.revisions
            if not revision.digests
            and any("@" not in image and image_names.has_registry(image) for image in image_names.of(revision.spec))
        ]
        notes = (
            (unnumbered, "The file has no generation for {}; their order is taken from their ages and names."),
            (unpinned, "The file has no image digest for {}; the target runs what the tag points to by then."),
        )
        return [text.format(some(revisions, 5)) for revisions, text in notes if revisions]


def _misspelt(obj: Object) -> str | None:
    """The kind that would have made us read this object."""
    letters = re.sub(r"[^a-z]", "", unicodedata.normalize("NFKC", obj["kind"]).lower())
    kind = "Service" if letters == "ksvc" else _KINDS.get(letters)
    meant = {**obj, "kind": kind}
    return kind if is_backed_up(meant) or kn.claims(meant) or (kind == "List" and "items" in obj) else None


def _same(first: Object, second: Object) -> bool:
    if key_of(first)[:2] == (SERVING_GROUP, "Revision"):
        digests = [clean.revision(obj).digests for obj in (first, second)]
        if all(digests) and digests[0] != digests[1]:
            return False
    one, other = ({**unversioned(clean.manifest(obj)), "apiVersion": ""} for obj in (first, second))
    return one == other


def _knowledge(obj: Object) -> tuple[bool, int]:
    return bool(obj.get("status")), obj["metadata"].get("generation", 0)
