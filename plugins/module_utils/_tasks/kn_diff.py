# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_diff does."""

from __future__ import annotations

import os
from dataclasses import replace

from .._backup import sealing
from .._backup.diff.changes import between
from .._backup.diff.summary import summary
from .._backup.formats.read import read_bundle
from .._backup.selection import Selection, select
from .._core.bundle import Bundle
from .._core.errors import KnopsError
from .._core.objects import Object, key_of
from .._files import files
from .._module import options
from .._report.trim import trim
from .._report.view import plain


def diff(params: Object) -> Object:
    selection = Selection.from_params(params)
    sides = [_read(params, "before"), _read(params, "after")]
    warnings = [warning for side in sides for warning in side.warnings]
    if any(params.get(option) for option in options.SELECTION):
        sides = _selected(sides, selection)
        if not any(side.workloads for side in sides):
            warnings.append("No Service of either side is selected, so nothing was compared.")
    if params["identity"]:
        sides = [sealing.unseal(side, params["identity"]) for side in sides]
    before, after = sides
    found = between(before, after)
    return trim(
        {
            "changed": False,
            "changes": [change.as_dict() for changes in found.values() for change in changes],
            "summary": plain(summary(found, before, after)),
            "warnings": warnings,
        }
    )


def _read(params: Object, option: str) -> Bundle:
    path = params[option]
    if not path.strip():
        raise KnopsError(f"{option} is empty", "give the path of a file or a folder")
    try:
        if os.path.isdir(path) and not files.listed(path):
            return Bundle()
    except OSError:
        pass  # The reader says what is wrong with the folder.
    bundle = read_bundle(path, params)
    return replace(bundle, warnings=[f"{option}: {warning}" for warning in bundle.warnings])


def _selected(sides: list[Bundle], selection: Selection) -> list[Bundle]:
    """What is selected on one side is compared on both, so that a changed label does not read as a removal."""
    both = Bundle([w for side in sides for w in side.workloads], [obj for side in sides for obj in side.objects])
    selected = select(both, selection)
    chosen = {workload.key for workload in selected.workloads}
    kinds = Selection(include=selection.include, include_kinds=selection.include_kinds)
    parts = [select(replace(side, workloads=[w for w in side.workloads if w.key in chosen]), kinds) for side in sides]
    namespaces = {key.namespace for key in chosen}
    used = {key for part in parts for key in map(key_of, part.objects) if key.namespace in namespaces}
    used |= set(map(key_of, selected.objects))
    return [
        replace(part, objects=[obj for obj in side.objects if key_of(obj) in used])
        for part, side in zip(parts, sides, strict=True)
    ]
