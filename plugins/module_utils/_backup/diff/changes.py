# SPDX-License-Identifier: GPL-3.0-or-later
"""What differs between two bundles. Pure. No Secret value gets into a Entry."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..._core import image_names, names
from ..._core.bundle import Bundle, Revision, Workload
from ..._core.changes import Change, changes
from ..._core.objects import Key, Object, key_of
from ..._core.traffic import resolve, same_split, split
from ..._kinds.content import content_changes, hiding_annotations
from ..sealing import with_ciphertexts

ADDED, REMOVED, CHANGED = "added", "removed", "changed"
# Sealing is randomised, so without the key a new ciphertext does not prove a new value.
RESEALED = "resealed"
TRAFFIC = "traffic"


@dataclass(frozen=True)
class Entry:
    """One item of kn_diff's result."""

    key: Key
    change: str
    # None where the whole object came or went.
    field: str | None = None
    before: Any = None
    after: Any = None

    def as_dict(self) -> Object:
        identity = {"namespace": self.key.namespace, "name": self.key.name, "kind": self.key.kind}
        return identity | {"change": self.change, "field": self.field, "before": self.before, "after": self.after}


def between(before: Bundle, after: Bundle) -> dict[Key, list[Entry]]:
    """The changes of each workload, with those of its Revisions, then those of each other object."""
    found: dict[Key, list[Entry]] = {}
    old_workloads, new_workloads = ({w.key: w for w in bundle.workloads} for bundle in (before, after))
    for key in sorted(old_workloads.keys() | new_workloads.keys()):
        found[key] = list(_of_workload(key, old_workloads.get(key), new_workloads.get(key)))
    old_objects, new_objects = ({key_of(obj): obj for obj in bundle.objects} for bundle in (before, after))
    for key in sorted(old_objects.keys() | new_objects.keys()):
        found[key] = list(_of_object(key, old_objects.get(key), new_objects.get(key)))
    # A file that says nothing of a namespace does not say that it has no labels.
    for name in sorted(before.namespaces.keys() & after.namespaces.keys()):
        key = Key("", "Namespace", "", name)
        found[key] = list(_fields(key, _namespace(before, name), _namespace(after, name), "metadata"))
    return {key: entries for key, entries in found.items() if entries}


def _fields(key: Key, old: Any, new: Any, path: str) -> Iterator[Entry]:
    return _entries(key, changes(old, new, path))


def _entries(key: Key, found: Iterable[Change], if_changed: str = CHANGED) -> Iterator[Entry]:
    for field, before, after in found:
        yield Entry(key, ADDED if before is None else REMOVED if after is None else if_changed, field, before, after)


def _authored(metadata: Object) -> Object:
    """Labels and annotations, without this collection's own bookkeeping, which only some formats have."""
    return {
        part: {name: value for name, value in (metadata.get(part) or {}).items() if not name.startswith(names.OURS)}
        for part in ("labels", "annotations")
    }


def _namespace(bundle: Bundle, name: str) -> Object:
    return _authored({"labels": bundle.namespaces[name], "annotations": bundle.namespace_annotations.get(name)})


def _of_workload(key: Key, old: Workload | None, new: Workload | None) -> Iterator[Entry]:
    if old is None or new is None:
        yield Entry(key, REMOVED if old else ADDED, None, old and _outline(old), new and _outline(new))
        return
    yield from _fields(key, _authored(old.manifest["metadata"]), _authored(new.manifest["metadata"]), "metadata")
    yield from _fields(key, _template(old), _template(new), "spec.template")
    written = [resolve(workload.targets, "the latest") for workload in (old, new)]
    if not same_split(old.traffic, new.traffic):
        yield Entry(key, CHANGED, TRAFFIC, split(old.traffic), split(new.traffic))
    elif not same_split(*written):
        yield Entry(key, CHANGED, "spec.traffic", *map(split, written))
    yield from _fields(key, old.private_tags or None, new.private_tags or None, "privateTags")
    yield from _of_revisions(old, new)


def _template(workload: Workload) -> Object:
    """Without its name, which some formats fill in. Another name shows as another Revision."""
    return {"metadata": _authored(workload.template.get("metadata") or {}), "spec": workload.template["spec"]}


def _outline(workload: Workload) -> Object:
    return {"images": image_names.of(workload.template["spec"]), TRAFFIC: split(workload.traffic)}


def _of_revisions(old: Workload, new: Workload) -> Iterator[Entry]:
    before, after = ({revision.name: revision for revision in workload.revisions} for workload in (old, new))
    for name in before | after:
        key = old.key._replace(kind="Revision", name=name)
        if name not in after:
            yield Entry(key, REMOVED, before={"images": image_names.of(before[name].spec)})
        elif name not in before:
            yield Entry(key, ADDED, after={"images": image_names.of(after[name].spec)})
        else:
            yield from _of_revision(key, before[name], after[name])


def _of_revision(key: Key, old: Revision, new: Revision) -> Iterator[Entry]:
    metadata = [_authored({"labels": one.labels, "annotations": one.annotations}) for one in (old, new)]
    yield from _fields(key, metadata[0], metadata[1], "metadata")
    yield from _fields(key, old.spec, new.spec, "spec")
    # Only some formats know digests and readiness.
    for index, (before, after) in enumerate(zip(old.digests, new.digests, strict=False)):
        if before and after and before != after:
            yield Entry(key, CHANGED, f"digests[{index}]", before, after)
    if None not in (old.ready, new.ready) and old.ready != new.ready:
        yield Entry(key, CHANGED, "ready", old.ready, new.ready)


def _of_object(key: Key, old: Object | None, new: Object | None) -> Iterator[Entry]:
    if old is None or new is None:
        yield Entry(key, REMOVED if old else ADDED)
        return
    for field in ("apiVersion", "sealedFor"):
        yield from _fields(key, old.get(field), new.get(field), field)
    is_sealed = "sealedData" in old or "sealedData" in new
    old, new = _as_if_plain(old), _as_if_plain(new)
    found = changes(_authored(old["metadata"]), _authored(new["metadata"]), "metadata")
    for change in [*hiding_annotations(key, found), *content_changes(old, new)]:
        is_ciphertext = is_sealed and change.field.startswith(("data", "metadata.annotations"))
        yield from _entries(key, [change], RESEALED if is_ciphertext else CHANGED)


def _as_if_plain(obj: Object) -> Object:
    """A sealed Secret with its ciphertexts for values."""
    plain = {field: value for field, value in with_ciphertexts(obj).items() if not field.startswith("sealed")}
    return plain | {"data": obj["sealedData"]} if "sealedData" in obj else obj
