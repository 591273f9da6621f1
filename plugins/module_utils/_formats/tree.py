# SPDX-License-Identifier: GPL-3.0-or-later
"""The tree layout: NAMESPACE/NAME.yaml for each Service, with all that belongs with it."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from dataclasses import replace

from .._bundle import uses
from .._bundle.selection import Selection
from .._errors import KnopsError
from .._model.bundle import Bundle, Workload
from .._model.objects import Key, key_of
from . import disk, files, shapes
from .read import read_bundle
from .render import render


def path_of(dest: str, workload: Workload) -> str:
    shapes.check(workload.manifest["metadata"], {"name!": shapes.NAME, "namespace": shapes.NAMESPACE}, workload.title)
    return os.path.join(dest, workload.namespace, workload.name + ".yaml")


def changes(
    bundle: Bundle, dest: str, format: str, selection: Selection | None, alive: Collection[Key]
) -> dict[str, bytes | None]:
    """The new content of each file that changes; None for one to remove."""
    index = uses.Index(bundle.objects)
    paths = {path_of(dest, workload): workload for workload in bundle.workloads}
    changed: dict[str, bytes | None] = {}
    for path, workload in paths.items():
        labels = {name: bundle.namespaces[name] for name in bundle.namespaces.keys() & {workload.namespace}}
        part = Bundle([workload], index.related([workload]), labels, bundle.unknown)
        data = render(part, format, path, bundle.warnings)
        if not disk.holds(path, data):
            disk.check_replaceable(path, format)
            changed[path] = data
    if unused := {key_of(obj) for obj in bundle.objects}.difference(index.keys(bundle.workloads)):
        bundle.warnings.append(f"Left out {min(unused)} and {len(unused) - 1} more that belong with no Service's file.")

    fresh = {key_of(obj): obj for obj in bundle.objects}
    for path, old in ours(dest, format, paths, bundle.warnings):
        if selection and old.workloads[0].key not in alive and _covers(selection, old.workloads[0]):
            changed[path] = None
        elif format == "bundle":
            # Two files that disagree on a shared object could not be restored together.
            new = replace(
                old,
                objects=[fresh.get(key_of(obj), obj) for obj in old.objects],
                namespaces={name: bundle.namespaces.get(name, labels) for name, labels in old.namespaces.items()},
            )
            if new != old and not disk.holds(path, data := render(new, format, path, [])):
                changed[path] = data
    return changed


def ours(dest: str, format: str, known: Collection[str], warnings: list[str]) -> Iterator[tuple[str, Bundle]]:
    """The files that we wrote and that stand where we put them. A user's copy of one is the user's."""
    try:
        paths = files.listed(dest) if os.path.isdir(dest) else []
    except OSError as error:
        raise KnopsError(f"Cannot list {error.filename} ({error.strerror}): check its permissions.") from None
    for path in paths:
        if path in known or not path.endswith(".yaml") or os.path.islink(path):
            continue
        try:
            old = read_bundle(path) if disk.format_of(path) == format else Bundle()
        except KnopsError as error:
            warnings.append(f"Left as it is: {error}")
            continue
        if len(old.workloads) == 1 and path_of(dest, old.workloads[0]) == path:
            yield path, old


def _covers(selection: Selection, workload: Workload) -> bool:
    try:
        return selection.covers(workload)
    except KnopsError:  # a query over the status, which no file holds
        return False
