# SPDX-License-Identifier: GPL-3.0-or-later
"""The hidden file that holds a tree's coverage. A tree can be restored without it, and so can each of its files."""

from __future__ import annotations

import json
import os

from ..._core import shapes
from ..._core.bundle import Bundle
from ..._core.errors import KnopsError
from ..._core.objects import Object
from ..._files import limits, pending
from . import coverage, native

NAME = ".knops-index.json"
KIND = "BackupIndex"


def path_in(folder: str) -> str:
    return os.path.join(folder, NAME)


def render(bundle: Bundle) -> bytes | None:
    if bundle.coverage is None:
        return None
    document = {"apiVersion": native.API_VERSION, "kind": KIND, "coverage": coverage.to_entry(bundle.coverage, bundle)}
    return (json.dumps(document, indent=2, sort_keys=True) + "\n").encode()


def read(folder: str, warnings: list[str]) -> Object | None:
    """The stored coverage. A damaged index only costs the coverage."""
    path = pending.current(path_in(folder))
    if not path or not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            document = json.loads(file.read(limits.FILE_BYTES))
        shapes.check(document, {"apiVersion!": str, "coverage!": coverage.SHAPE}, path)
    except (OSError, ValueError, RecursionError, KnopsError):
        warnings.append(f"{path} cannot be read, so what this backup covers is not known. The next export writes it.")
        return None
    return document["coverage"] if document["apiVersion"] == native.API_VERSION else None
