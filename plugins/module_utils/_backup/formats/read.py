# SPDX-License-Identifier: GPL-3.0-or-later
"""Read a file or a folder in any format that we know."""

from __future__ import annotations

import os
from typing import Any

from ..._core.bundle import Bundle, Coverage
from ..._core.errors import KnopsError
from ..._core.objects import SERVING_GROUP, Key, Object, dig
from ..._files import files, text
from . import coverage, for_git, known, manifests, native, tree_index, velero
from .broken import BrokenObjects
from .merge import Merger


def read_bundle(src: str, params: Object | None = None) -> Bundle:
    """With a task's params, what they do not select cannot refuse the file, and their include_kinds are read too."""
    files.check_path(src)
    broken = BrokenObjects(params)
    include_kinds = (params or {}).get("include_kinds") or []
    collector = manifests.Collector(broken, include_kinds)
    merger = Merger(broken)
    bundle = merger.bundle
    index = tree_index.read(src, bundle.warnings)
    coverages: list[Coverage | None] = []
    for file in files.below(src, lambda: velero.Chooser(collector.skipped, include_kinds)):
        try:
            documents = _documents(file)
        except KnopsError as error:
            key = velero.key_at(file.origin) or _key_in_tree(file.origin, src, index)
            if key or file.named or text.may_hold_objects(file.data):
                broken.hold(key, None, error)
            else:
                bundle.warnings.append(f"Skipped, since no Kubernetes object is in it: {error.cause}.")
            continue
        if not file.named and not any(_looks_like_an_object(document) for _line, document in documents):
            collector.skipped["file without objects" if documents else "empty file"] += 1
            continue
        others = []
        for line, document in documents:
            place = f"{file.origin}, line {line}"
            if not native.claims(document):
                others.append((document, place))
                continue
            place = file.origin if len(documents) == 1 else place
            try:
                backup = native.adopt(document, place, broken)
            except KnopsError as error:
                broken.hold(_key_in_tree(file.origin, src, index), None, error)
                continue
            coverages.append(backup.coverage)
            merger.add(backup, {}, place)
        collector.add(others)
        if file.origin.endswith("velero-backup.json") and isinstance(documents[0][1], dict):
            bundle.warnings += velero.doubts(documents[0][1])
    merger.add(collector.bundle(), {key: found.place for key, found in collector.found.items()}, src)
    broken.judge(bundle)
    if not bundle.workloads and not coverages and not any(obj["kind"] == "Route" for obj in bundle.objects):
        raise KnopsError(
            f"{src} holds no Knative Service",
            " ".join(["give manifests, an export or a backup.", *bundle.warnings[-3:]]),
        )
    if index:
        bundle.coverage = coverage.from_entry(index, bundle)
    elif len(coverages) == 1 and not collector.found:
        bundle.coverage = coverages[0]
    bundle.warnings = list(dict.fromkeys([*bundle.warnings, *coverage.doubts(index or {})]))
    bundle.sort()
    return bundle


def _documents(file: files.File) -> list[tuple[int, Any]]:
    data = text.as_utf8(file.data, file.origin)
    documents = text.documents(data, file.origin)
    for _line, document in documents:
        # Where the kind is readable, the error is that object's alone.
        if manifests.has_sops(document) and (native.claims(document) or str(dig(document, "kind")).startswith("ENC[")):
            raise manifests.encrypted(file.origin)
    # Manifests are of any kind, and are meant to be edited.
    if text.starts_as_ours(data) and text.written_as(data) != for_git.FORMAT.name:
        first = documents[0][1] if documents else None
        if not native.claims(first) and dig(first, "kind") not in [writer.kind for writer in known.WRITERS.values()]:
            raise native.cut_short(file.origin)
    if file.named and not documents:
        raise KnopsError(f"{file.origin} is empty", "give manifests, an export or a backup")
    return documents


def _key_in_tree(path: str, src: str, index: Object | None) -> Key | None:
    """The Service whose file this is, by the word of the tree's index."""
    title = os.path.relpath(path, src).removesuffix(".yaml")
    if index is None or title not in index.get("services", []):
        return None
    namespace, _slash, name = title.rpartition("/")
    return Key(SERVING_GROUP, "Service", namespace, name)


def _looks_like_an_object(document: Any) -> bool:
    for item in document if isinstance(document, list) else [document]:
        if not isinstance(item, dict):
            continue
        types = item.keys() & {"kind", "apiVersion"}
        # Other files have one of the two as well, such as Helm's Chart.yaml.
        if len(types) == 2 or (types and (len(item) == 1 or item.keys() & {"metadata", "spec", "items", "data"})):
            return True
    return False
