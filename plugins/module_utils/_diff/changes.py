# SPDX-License-Identifier: GPL-3.0-or-later
"""What differs between two bundles. Pure. No Secret value gets into a Change."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .._model import images, names
from .._model.bundle import Bundle, Revision, Workload
from .._model.changes import changes as field_changes
from .._model.objects import Key, Object, key_of
from .._model.traffic import resolve, same_split, split

HIDDEN = "(hidden)"
ADDED, REMOVED, CHANGED = "added", "removed", "changed"
# Sealing is randomised, so without the key a new ciphertext does not prove a new value.
RESEALED = "resealed"
TRAFFIC = "traffic"


@dataclass(frozen=True)
class Change:
    key: Key
    change: str
    # None where the whole object came or went.
    field: str | None = None
    before: Any = None
    after: Any = None

    def as_dict(self) -> Object:
        identity = {"namespace": self.key.namespace, "name": self.key.name, "kind": self.key.kind}
        return identity | {"change": self.change, "field": self.field, "before": self.before, "after": self.after}


def between(before: Bundle, after: Bundle) -> dict[Key, list[Change]]:
    """The changes of each workload, with those of its Revisions, then those of each other object."""
    found: dict[Key, list[Change]] = {}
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
    return {key: changes for key, changes in found.items() if changes}


def _fields(key: Key, old: Any, new: Any, path: str = "") -> Iterator[Change]:
    for field, before, after in field_changes(old, new, path):
        yield Change(key, ADDED if before is None else REMOVED if after is None else CHANGED, field, before, after)


def _authored(metadata: Object) -> Object:
    """Labels and annotations, without this collection's own bookkeeping, which only some formats have."""
    return {
        part: {name: value for name, value in (metadata.get(part) or {}).items() if not name.startswith(names.OURS)}
        for part in ("labels", "annotations")
    }


def _namespace(bundle: Bundle, name: str) -> Object:
    return _authored({"labels": bundle.namespaces[name], "annotations": bundle.namespace_annotations.get(name)})


def _of_workload(key: Key, old: Workload | None, new: Workload | None) -> Iterator[Change]:
    if old is None or new is None:
        yield Change(key, REMOVED if old else ADDED, None, old and _outline(old), new and _outline(new))
        return
    yield from _fields(key, _authored(old.manifest["metadata"]), _authored(new.manifest["metadata"]), "metadata")
    yield from _fields(key, _template(old), _template(new), "spec.template")
    written = [resolve(workload.targets, "the latest") for workload in (old, new)]
    if not same_split(old.traffic, new.traffic):
        yield Change(key, CHANGED, TRAFFIC, split(old.traffic), split(new.traffic))
    elif not same_split(*written):
        yield Change(key, CHANGED, "spec.traffic", *map(split, written))
    yield from _fields(key, old.private_tags or None, new.private_tags or None, "privateTags")
    yield from _of_revisions(old, new)


def _template(workload: Workload) -> Object:
    """Without its name, which some formats fill in. Another name shows as another Revision."""
    return {"metadata": _authored(workload.template.get("metadata") or {}), "spec": workload.template["spec"]}


def _outline(workload: Workload) -> Object:
    return {"images": images.of(workload.template["spec"]), TRAFFIC: split(workload.traffic)}


def _of_revisions(old: Workload, new: Workload) -> Iterator[Change]:
    before, after = ({revision.name: revision for revision in workload.revisions} for workload in (old, new))
    for name in before | after:
        key = old.key._replace(kind="Revision", name=name)
        if name not in after:
            yield Change(key, REMOVED, before={"images": images.of(before[name].spec)})
        elif name not in before:
            yield Change(key, ADDED, after={"images": images.of(after[name].spec)})
        else:
            yield from _of_revision(key, before[name], after[name])


def _of_revision(key: Key, old: Revision, new: Revision) -> Iterator[Change]:
    metadata = [_authored({"labels": one.labels, "annotations": one.annotations}) for one in (old, new)]
    yield from _fields(key, metadata[0], metadata[1], "metadata")
    yield from _fields(key, old.spec, new.spec, "spec")
    # Only some formats know digests and readiness.
    for index, (before, after) in enumerate(zip(old.digests, new.digests, strict=False)):
        if before and after and before != after:
            yield Change(key, CHANGED, f"digests[{index}]", before, after)
    if None not in (old.ready, new.ready) and old.ready != new.ready:
        yield Change(key, CHANGED, "ready", old.ready, new.ready)


def _of_object(key: Key, old: Object | None, new: Object | None) -> Iterator[Change]:
    if old is None or new is None:
        yield Change(key, REMOVED if old else ADDED)
    elif key.kind == "Secret":
        yield from _of_secret(key, old, new)
    else:
        yield from _fields(key, _content(old), _content(new))


def _content(obj: Object) -> Object:
    return obj | {"metadata": _authored(obj["metadata"])}


def _of_secret(key: Key, old: Object, new: Object) -> Iterator[Change]:
    for field in ("type", "immutable", "sealedFor"):
        yield from _fields(key, old.get(field), new.get(field), field)
    metadata = [_authored(secret["metadata"]) for secret in (old, new)]
    yield from _fields(key, metadata[0]["labels"], metadata[1]["labels"], "metadata.labels")
    # Some tools keep a copy of the data in an annotation.
    yield from _hidden(key, "metadata.annotations", metadata[0]["annotations"], metadata[1]["annotations"], CHANGED)
    values = [secret.get("sealedData") or secret.get("data") or {} for secret in (old, new)]
    is_sealed = "sealedData" in old or "sealedData" in new
    yield from _hidden(key, "data", values[0], values[1], RESEALED if is_sealed else CHANGED)


def _hidden(key: Key, path: str, old: Object, new: Object, if_different: str) -> Iterator[Change]:
    for name in sorted(old.keys() | new.keys()):
        field = f"{path}.{name}" if name.isidentifier() else f"{path}[{name}]"
        if name not in old:
            yield Change(key, ADDED, field, None, HIDDEN)
        elif name not in new:
            yield Change(key, REMOVED, field, HIDDEN, None)
        elif old[name] != new[name]:
            yield Change(key, if_different, field, HIDDEN, HIDDEN)
