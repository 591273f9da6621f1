# SPDX-License-Identifier: GPL-3.0-or-later
"""Read a file or a folder in any format that we know."""

from __future__ import annotations

from typing import Any

from .._errors import KnopsError
from .._model.bundle import Bundle, Coverage
from .._model.objects import Key, dig, key_of
from . import coverage, files, kn, manifests, native, replay, text, tree_index, velero


def read_bundle(src: str) -> Bundle:
    collector = manifests.Collector()
    merger = _Merger()
    backups: list[Coverage | None] = []
    for file in files.below(src, lambda: velero.Chooser(collector.skipped)):
        documents = _documents(file)
        if not file.named and not any(_looks_like_an_object(document) for _line, document in documents):
            collector.skipped["file without objects" if documents else "empty file"] += 1
            continue
        for line, document in documents:
            if native.claims(document):
                place = file.origin if len(documents) == 1 else f"{file.origin}, line {line}"
                backup = native.adopt(document, place)
                backups.append(backup.coverage)
                merger.add(backup, {}, place)
            else:
                collector.add(document, f"{file.origin}, line {line}")
    merger.add(collector.bundle(), {key: found.place for key, found in collector.found.items()}, src)
    bundle = merger.bundle
    if not bundle.workloads and not backups and not any(obj["kind"] == "Route" for obj in bundle.objects):
        raise KnopsError(
            " ".join([f"{src} holds no Knative Service: give manifests, an export or a backup.", *bundle.warnings[-3:]])
        )
    if index := tree_index.read(src, bundle.warnings):
        bundle.coverage = coverage.from_entry(index, bundle)
    elif len(backups) == 1 and not collector.found:
        bundle.coverage = backups[0]
    bundle.warnings = list(dict.fromkeys(bundle.warnings))
    bundle.sort()
    return bundle


def _documents(file: files.File) -> list[tuple[int, Any]]:
    data = text.as_utf8(file.data, file.origin)
    documents = text.documents(data, file.origin)
    if any(dig(document, "sops", "mac") for _line, document in documents):
        raise KnopsError(f"{file.origin} is encrypted with SOPS: decrypt a copy with 'sops --decrypt' and use that.")
    if text.starts_as_ours(data):
        first = documents[0][1] if documents else None
        if not native.claims(first) and dig(first, "kind") not in (kn.KIND, replay.KIND):
            raise native.cut_short(file.origin)
    if file.named and not documents:
        raise KnopsError(f"{file.origin} is empty: give manifests, an export or a backup.")
    return documents


def _looks_like_an_object(document: Any) -> bool:
    candidates = document if isinstance(document, list) else [document]
    return any(isinstance(item, dict) and ("kind" in item or "apiVersion" in item) for item in candidates)


class _Merger:
    """Joins bundles. In a tree, what several Services use is in the file of each."""

    def __init__(self) -> None:
        self.bundle = Bundle()
        self._seen: dict[Key, tuple[object, str]] = {}

    def add(self, part: Bundle, places: dict[Key, str], origin: str) -> None:
        def is_new(key: Key, value: object) -> bool:
            # A Service and a Configuration of one name cannot both be restored.
            slot = key._replace(kind="Service") if key.kind == "Configuration" else key
            if slot not in self._seen:
                self._seen[slot] = value, places.get(key, origin)
                return True
            if self._seen[slot][0] != value:
                raise manifests.twice(key, self._seen[slot][1], places.get(key, origin))
            return False

        self.bundle.workloads += [workload for workload in part.workloads if is_new(workload.key, workload)]
        self.bundle.objects += [obj for obj in part.objects if is_new(key_of(obj), obj)]
        for name, labels in part.namespaces.items():
            if is_new(Key("", "Namespace", "", name), labels):
                self.bundle.namespaces[name] = labels
        for name, notes in part.namespace_annotations.items():
            if is_new(Key("annotations", "Namespace", "", name), notes):
                self.bundle.namespace_annotations[name] = notes
        self.bundle.unknown.update(part.unknown)
        self.bundle.warnings += part.warnings
