# SPDX-License-Identifier: GPL-3.0-or-later
"""How the contents of two objects of one kind differ."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.changes import Change, changes
from .._core.objects import Key, Object, key_of
from . import handler_of


def content_changes(old: Object, new: Object) -> list[Change]:
    """Both are cleaned. Of a Secret's values, a Change says only whether each is there."""
    handler = handler_of(key_of(new))
    found = list(changes(handler.comparable(old), handler.comparable(new), ""))
    return [c.hidden() if handler.holds_secrets and c.field not in ("type", "immutable") else c for c in found]


def hiding_annotations(key: Key, found: Iterable[Change]) -> list[Change]:
    """Some tools keep a copy of a Secret's values in an annotation."""
    hides = handler_of(key).holds_secrets
    return [c.hidden() if hides and c.field.startswith("metadata.annotations") else c for c in found]
