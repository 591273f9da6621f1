# SPDX-License-Identifier: GPL-3.0-or-later
"""A backup's coverage as it is stored. It lists what was written with it, so a reader can tell if it still holds."""

from __future__ import annotations

from dataclasses import replace

from ..._core.bundle import Bundle, Coverage, NotCopied
from ..._core.objects import Key, Object, key_of

SHAPE: Object = {
    "namespaces": [str],
    "names": [str],
    "exclude": [str],
    "labelSelectors": [str],
    "query": str,
    "include": [str],
    "includeKinds": [str],
    "leftOut": [str],
    "unread": [str],
    "notCopied": [{"group": str, "kind!": str, "namespace": str, "name!": str, "concern": str}],
    "notListed": [str],
    "namespaceUIDs": {"*": str},
    "services": [str],
    "objects": [str],
}


def to_entry(coverage: Coverage, bundle: Bundle) -> Object:
    entry = {
        "namespaces": sorted(coverage.namespaces),
        "names": sorted(coverage.names),
        "exclude": sorted(coverage.exclude),
        # Not sorted: Ansible splits "tier in (a,b)" into two entries.
        "labelSelectors": list(coverage.label_selectors),
        "query": coverage.query,
        "include": sorted(coverage.include),
        "includeKinds": sorted(coverage.include_kinds),
        "leftOut": sorted(coverage.left_out),
        "unread": sorted(coverage.unread),
        "notCopied": [_not_copied(entry) for entry in sorted(coverage.not_copied)],
        "notListed": sorted(coverage.not_listed),
        "namespaceUIDs": dict(coverage.namespace_uids),
        "services": sorted(_services(bundle)),
        "objects": sorted(_objects(bundle)),
    }
    # With "services" always there, an emptied entry is not taken for a read of everything.
    return {field: value for field, value in entry.items() if value or field == "services"}


def _not_copied(entry: NotCopied) -> Object:
    return {field: value for field, value in (entry.key._asdict() | {"concern": entry.concern}).items() if value}


def selection_of(read: Coverage) -> Object:
    """What was asked for, without what was found."""
    asked = replace(read, left_out=(), unread=(), not_copied=(), not_listed=(), namespace_uids=())
    return to_entry(asked, Bundle())


def from_entry(entry: Object, bundle: Bundle) -> Coverage | None:
    """What the entry still proves about this bundle, which may have been edited or may lack some files."""
    if "services" not in entry or entry.keys() - SHAPE.keys():  # a later release's field may narrow the selection
        return None
    listed, held = set(entry["services"]), _services(bundle)
    if held - listed:  # renamed, or from another export
        return None
    coverage = as_written(entry)
    lost = sorted(set(entry.get("objects", [])) - _objects(bundle))
    return replace(
        coverage,
        left_out=tuple(sorted({*coverage.left_out, *(listed - held)})),
        unread=(*coverage.unread, *(f"{name}, which was taken out of the backup" for name in lost)),
    )


def as_written(entry: Object) -> Coverage:
    return Coverage(
        namespaces=tuple(entry.get("namespaces", [])),
        names=tuple(entry.get("names", [])),
        exclude=tuple(entry.get("exclude", [])),
        label_selectors=tuple(entry.get("labelSelectors", [])),
        query=entry.get("query"),
        include=tuple(entry.get("include", [])),
        include_kinds=tuple(entry.get("includeKinds", [])),
        left_out=tuple(entry.get("leftOut", [])),
        unread=tuple(entry.get("unread", [])),
        not_copied=tuple(
            NotCopied(Key(*(left.get(field, "") for field in Key._fields)), left.get("concern", ""))
            for left in entry.get("notCopied", [])
        ),
        not_listed=tuple(entry.get("notListed", [])),
        namespace_uids=tuple(sorted(entry.get("namespaceUIDs", {}).items())),
    )


def doubts(entry: Object) -> list[str]:
    unread = entry.get("unread")
    return [f"This backup is partial. Its export could not read: {'; '.join(unread)}."] if unread else []


def same_contents(one: Bundle, other: Bundle) -> bool:
    return (_services(one), _objects(one)) == (_services(other), _objects(other))


def _services(bundle: Bundle) -> set[str]:
    return {workload.title for workload in bundle.workloads}


def _objects(bundle: Bundle) -> set[str]:
    return {name_of(key_of(obj)) for obj in bundle.objects}


def name_of(key: Key) -> str:
    return str(key._replace(kind=f"{key.kind}.{key.group}" if key.group else key.kind))
