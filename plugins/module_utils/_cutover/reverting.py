# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuse a change that another tool would undo."""

from __future__ import annotations

from .._core import names
from .._core.errors import KnopsError
from .._core.objects import Object, annotation
from .._restore.drift import ownership


def refuse_reverted(obj: Object) -> None:
    if (manager := ownership.manager(obj)) and annotation(obj, names.NOT_REVERTED) != "true":
        raise KnopsError(
            f"{manager} manages it, and would revert the change",
            f"Pause that, as docs/move.md shows, and then give it the annotation {names.NOT_REVERTED}=true",
        )
