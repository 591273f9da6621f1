# SPDX-License-Identifier: GPL-3.0-or-later
"""Collect the objects of dumps, exports and hand-written manifests, and make one Bundle of them."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from typing import Any

from .._bundle import clean, uses
from .._bundle.assemble import assemble
from .._errors import KnopsError
from .._model import images
from .._model.bundle import Bundle
from .._model.objects import Key, Object, dig, key_of
from . import cloud_run, kinds, kn, replay, shapes
from .found import Found

_UNRESOLVED = ("dev.local/", "ko.local/", "kind.local/")
_SERVING_KINDS = ("Service", "Configuration", "Revision", "Route", "DomainMapping")
_KINDS = {kind.lower(): kind for kind in (*_SERVING_KINDS, *uses.POD_KINDS, "Broker", "Trigger", "List", kn.KIND)}


def twice(what: object, first: str, second: str) -> KnopsError:
    return KnopsError(f"{what} is there twice with different content, in {first} and in {second}: remove one.")


class Collector:
    def __init__(self) -> None:
        self.skipped: Counter[str] = Counter()
        self.found: dict[Key, Found] = {}
        self._warnings: list[str] = []

    def add(self, document: Any, place: str) -> None:
        for item in self._unwrapped(document, place):
            if cloud_run.claims(item.obj):
                cloud_run.fit(item.obj, self._warnings)
            self._keep(item)

    def _unwrapped(self, document: Any, place: str) -> list[Found]:
        if isinstance(document, list):
            return self._items(document, place, "", {})
        if not isinstance(document, dict):
            raise KnopsError(f"{place}: this is no Kubernetes object: give manifests, an export or a backup.")
        shapes.check(document, {"apiVersion!": str, "kind!": str}, place)
        kind = document["kind"]
        if kn.claims(document):
            return kn.read(document, place, self._warnings)
        if kind.endswith("List") and "items" in document:
            shapes.check(document, {"items": list}, place)
            # The API server leaves the type out of the items of a typed list.
            implied = {"apiVersion": document["apiVersion"], "kind": kind[:-4]} if kind != "List" else {}
            return self._items(document.get("items", []), place, "items", implied)
        if not uses.is_ours(document):
            self._skip(document, place)
            return []
        kinds.check(document, place)
        if kind == "DomainMapping":
            document["apiVersion"] = uses.SERVING_GROUP + "/v1beta1"
        elif kind in ("Namespace", "ClusterDomainClaim"):
            document["metadata"].pop("namespace", None)
        return [Found(document, place)]

    def _skip(self, obj: Object, place: str) -> None:
        kind = obj["kind"] if obj["kind"].isalnum() else repr(obj["kind"])
        if kind == "Service" and dig(obj, "spec", "template", "spec", "containers"):
            raise KnopsError(f"{place}: this Service has a template: set its apiVersion to serving.knative.dev/v1.")
        # Skipping it would restore the rest without it, and report success.
        if meant := _misspelt(obj):
            raise KnopsError(f"{place}: Kubernetes knows no kind {obj['kind'][:63]!r}: write {meant}.")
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
        bundle = assemble(found.obj for found in self.found.values())
        bundle.warnings[:0] = self._warnings
        bundle.warnings += self._unknowns(bundle)
        if self.skipped:
            counts = ", ".join(f"{count} {kind}" for kind, count in sorted(self.skipped.items()))
            bundle.warnings.append(f"Skipped what is not ours to restore: {counts}.")
        return bundle

    def _unknowns(self, bundle: Bundle) -> list[str]:
        unnumbered = [
            key.name
            for key, (obj, _place) in self.found.items()
            if key.kind == "Revision" and not clean.generation_label(obj)
        ]
        unpinned = [
            revision.name
            for workload in bundle.workloads
            for revision in workload.revisions
            if not revision.digests
            and any("@" not in image and not image.startswith(_UNRESOLVED) for image in images.of(revision.spec))
        ]
        notes = (
            (unnumbered, "The file has no generation for {}; their order is taken from their ages and names."),
            (unpinned, "The file has no image digest for {}; the target runs what the tag points to by then."),
        )
        return [text.format(_some(revisions)) for revisions, text in notes if revisions]


def _misspelt(obj: Object) -> str | None:
    """The kind that would have made us read this object."""
    letters = re.sub(r"[^a-z]", "", unicodedata.normalize("NFKC", obj["kind"]).lower())
    kind = "Service" if letters == "ksvc" else _KINDS.get(letters)
    meant = {**obj, "kind": kind}
    return kind if uses.is_ours(meant) or kn.claims(meant) or (kind == "List" and "items" in obj) else None


def _some(revisions: list[str]) -> str:
    return ", ".join(sorted(revisions)[:5]) + (
        f" and {len(revisions) - 5} more Revisions" if len(revisions) > 5 else ""
    )


def _same(first: Object, second: Object) -> bool:
    if first["kind"] == "Revision":
        digests = [clean.revision(obj).digests for obj in (first, second)]
        if all(digests) and digests[0] != digests[1]:
            return False
    one, other = ({**clean.unversioned(clean.manifest(obj)), "apiVersion": ""} for obj in (first, second))
    return one == other


def _knowledge(obj: Object) -> tuple[bool, int]:
    return bool(obj.get("status")), obj["metadata"].get("generation", 0)
