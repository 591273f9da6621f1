# SPDX-License-Identifier: GPL-3.0-or-later
"""Cut a long list short, and say how much is missing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


def shortened(entries: Sequence[str], most: int, note: str = "and {} more", unlisted: int = 0) -> list[str]:
    """The first entries, and the note if there are others. unlisted is how many were dropped before."""
    missing = len(entries[most:]) + unlisted
    return [*entries[:most], *([note.format(missing)] if missing > 0 else [])]


def some(things: Iterable[object], most: int = 8) -> str:
    """For a sentence: "a, b, c and 5 more"."""
    shown = shortened(sorted(set(map(str, things))), most)
    return " ".join([", ".join(shown[:most]), *shown[most:]])
