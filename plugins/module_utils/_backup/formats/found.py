# SPDX-License-Identifier: GPL-3.0-or-later
"""An object of another tool's file, and where it stands."""

from __future__ import annotations

from typing import NamedTuple

from ..._core import names
from ..._core.objects import Object
from .. import history


class Found(NamedTuple):
    obj: Object
    place: str


def number_in_order(revisions: list[Object], configuration: str) -> None:
    """Label Revisions that a file lists oldest first with the generations that it leaves out."""
    last = 0
    for revision in revisions:
        last = max(last + 1, history.number_in(revision["metadata"]["name"], configuration))
        revision["metadata"].setdefault("labels", {}).setdefault(names.GENERATION, str(last))
