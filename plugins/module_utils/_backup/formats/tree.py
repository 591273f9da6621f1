# SPDX-License-Identifier: GPL-3.0-or-later
"""The tree layout: NAMESPACE/NAME.yaml for each Service, with all that belongs with it."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from ..._core import shapes
from ..._core.bundle import Bundle, Workload
from ..._core.errors import KnopsError
from ..._core.lists import some
from ..._core.objects import Key, Object, key_of
from ..._files import disk, files, pending
from ..._kinds import kind_names
from ..._references.graph import Graph
from ..selection import Selection
from . import coverage, tree_index
from .read import read_bundle
from .recognise import check_replaceable, format_of
from .render import render

# What belongs with no Service. No Service can have this name.
OBJECTS_FILE = "_objects.yaml"


def path_of(dest: str, workload: Workload) -> str:
    shapes.check(workload.manifest["metadata"], {"name!": shapes.NAME, "namespace": shapes.NAMESPACE}, workload.title)
    return os.path.join(dest, workload.namespace, workload.name + ".yaml")


def _objects_path(dest: str, obj: Object) -> str:
    key = key_of(obj)
    shapes.check(key.namespace, shapes.NAMESPACE, str(key))
    return os.path.join(dest, key.namespace, OBJECTS_FILE)


def changes(
    bundle: Bundle, dest: str, format: str, selection: Selection | None, alive: Collection[Key]
) -> dict[str, bytes | None]:
    """The new content of each file that changes; None for one to remove."""
    parts = _parts(bundle, dest, format)
    service_files = {path for path, part in parts.items() if part.workloads}
    fresh = {key_of(obj): obj for obj in bundle.objects}
    index = tree_index.read(dest, [])
    gone = []
    holds_older_files = False
    for path, old in ours(dest, format, service_files, bundle.warnings):
        if not old.workloads:
            kept = [obj for obj in old.objects if key_of(obj) not in fresh and not _is_gone(obj, bundle, index)]
            holds_older_files |= bool(kept)
            if objects := kept + (parts[path].objects if path in parts else []):
                parts[path] = _part(bundle, [], objects)
            else:
                gone.append(path)
        elif selection and old.workloads[0].key not in alive and covers(selection, old.workloads[0]):
            gone.append(path)
        else:
            holds_older_files = True
            if format == "bundle" and (new := _refreshed(old, bundle, fresh)) != old:
                parts[path] = new

    changed: dict[str, bytes | None] = dict.fromkeys(gone)
    for path, part in parts.items():
        data = render(part, format, path, bundle.warnings)
        if not disk.holds(path, data):
            check_replaceable(path, format)
            changed[path] = data
    if changed or not holds_older_files:
        # No one selection describes the files of several exports.
        described = format == "bundle" and not holds_older_files
        changed |= _index_change(dest, tree_index.render(bundle) if described else None)
    return changed


def _parts(bundle: Bundle, dest: str, format: str) -> dict[str, Bundle]:
    """What each file is to hold."""
    graph = Graph(bundle.objects)
    parts = {path_of(dest, w): _part(bundle, [w], graph.objects_with([w])) for w in bundle.workloads}
    used = set(graph.belonging(bundle.workloads))
    unused = [obj for obj in bundle.objects if key_of(obj) not in used]
    if format == "bundle":
        by_path = defaultdict(list)
        for obj in unused:
            by_path[_objects_path(dest, obj)].append(obj)
        parts |= {path: _part(bundle, [], objects) for path, objects in by_path.items()}
    elif unused:
        bundle.warnings.append(f"Left out what belongs with no Service's file: {some(map(key_of, unused))}.")
    return parts


def _part(bundle: Bundle, workloads: list[Workload], objects: list[Object]) -> Bundle:
    home = workloads[0].namespace if workloads else key_of(objects[0]).namespace
    part = Bundle(workloads, objects, unknown=bundle.unknown)
    _take_namespace(part, bundle, home)
    return part


def _take_namespace(part: Bundle, bundle: Bundle, name: str) -> None:
    if name in bundle.namespaces:
        part.namespaces = {**part.namespaces, name: bundle.namespaces[name]}
        annotations = {**part.namespace_annotations, name: bundle.namespace_annotations.get(name, {})}
        part.namespace_annotations = {namespace: found for namespace, found in annotations.items() if found}


def _refreshed(old: Bundle, bundle: Bundle, fresh: dict[Key, Object]) -> Bundle:
    """Two files that disagree on a shared object could not be restored together."""
    new = replace(old, objects=[fresh.get(key_of(obj), obj) for obj in old.objects])
    for name in old.namespaces:
        _take_namespace(new, bundle, name)
    return new


def _is_gone(obj: Object, bundle: Bundle, index: Object | None) -> bool:
    """Whether this export looked for an object that it does not hold."""
    now, key = bundle.coverage, key_of(obj)
    if now is None or now.unread or (now.namespaces and key.namespace not in now.namespaces):
        return False
    if kind_names.matches(now.include_kinds, key):
        return True
    return index is not None and coverage.selection_of(coverage.as_written(index)) == coverage.selection_of(now)


def _index_change(dest: str, data: bytes | None) -> dict[str, bytes | None]:
    path = tree_index.path_in(dest)
    stands = not pending.current(path) if data is None else disk.holds(path, data)
    return {} if stands else {path: data}


def ours(dest: str, format: str, known: Collection[str], warnings: list[str]) -> Iterator[tuple[str, Bundle]]:
    """The files that we wrote and that stand where we put them. A user's copy of one is the user's."""
    try:
        paths = files.listed(dest) if os.path.isdir(dest) else []
    except OSError as error:
        raise KnopsError(f"Cannot list {error.filename} ({error.strerror})", "check its permissions") from None
    for path in paths:
        if path in known or not path.endswith(".yaml") or os.path.islink(path):
            continue
        try:
            old = read_bundle(path) if format_of(path) == format else Bundle()
        except KnopsError as error:
            warnings.append(f"Left as it is: {error}")
            continue
        places = [path_of(dest, w) for w in old.workloads] or [_objects_path(dest, obj) for obj in old.objects]
        if set(places) == {path}:
            yield path, old


def covers(selection: Selection, workload: Workload) -> bool:
    try:
        return selection.covers(workload)
    except KnopsError:  # a query over the status, which no file holds
        return False
