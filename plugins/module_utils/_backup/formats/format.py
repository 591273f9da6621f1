# SPDX-License-Identifier: GPL-3.0-or-later
"""What a format can offer. Each has one file that ends in a FORMAT, and one line in known.py."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..._core import names
from ..._core.bundle import Bundle
from ..._core.objects import Object
from .. import history


@dataclass(frozen=True)
class Writer:
    # The kind of the document that it writes.
    kind: str
    # (bundle, warnings) -> document
    document: Callable[[Bundle, list[str]], Object]
    # The comment at the top of the file, which says how to use it.
    advice: Callable[[Object], str]
    # The file is of no use without that comment, so it cannot be JSON.
    needs_advice: bool = False


@dataclass(frozen=True)
class Format:
    name: str
    writer: Writer | None = None
    # Whether a document is of this format and no other.
    claims: Callable[[Object], bool] = lambda _document: False
    # (claimed document, place, warnings) -> the Kubernetes objects in it
    unpack: Callable[[Object, str, list[str]], list[Found]] | None = None
    # The object that a claimed document is about, of any shape. If it is not selected, the document may be broken.
    subject: Callable[[Object], Object | None] = lambda _document: None
    # (all objects that were read, warnings): changes in place those that a cluster could not take as they are.
    fit: Callable[[list[Object], list[str]], None] | None = None


class Found(NamedTuple):
    obj: Object
    place: str


def number_in_order(revisions: list[Object], configuration: str) -> None:
    """Label Revisions that a file lists oldest first with the generations that it leaves out."""
    last = 0
    for revision in revisions:
        last = max(last + 1, history.number_in(revision["metadata"]["name"], configuration))
        revision["metadata"].setdefault("labels", {}).setdefault(names.GENERATION, str(last))
