# SPDX-License-Identifier: GPL-3.0-or-later
"""The format manifests as a tree: each object once, and a kustomization that lists them."""

from __future__ import annotations

import os

from ..._core.bundle import Bundle
from ..._core.lists import some
from ..._core.objects import key_of
from ..._files import disk, files
from . import for_git
from .recognise import check_replaceable, format_of
from .render import rendered


def changes(bundle: Bundle, dest: str) -> dict[str, bytes | None]:
    """No file is removed or taken off the list, since Argo CD or Flux would then delete its object."""
    format, index = for_git.FORMAT.name, os.path.join(dest, for_git.KUSTOMIZATION)
    documents = {for_git.path_of(dest, key_of(obj)): obj for obj in for_git.objects(bundle, bundle.warnings)}
    others = set(files.listed(dest) if os.path.isdir(dest) else []) - {*documents, index}
    if older := {path for path in others if format_of(path) == format}:
        bundle.warnings.append(f"{some(older)} is from an earlier export, and stays. Remove what is no longer wanted.")
    documents[index] = for_git.kustomization(dest, {*documents, *older})
    changed: dict[str, bytes | None] = {}
    for path, document in documents.items():
        if not disk.holds(path, data := rendered(document, format, path)):
            check_replaceable(path, format)
            changed[path] = data
    return changed
