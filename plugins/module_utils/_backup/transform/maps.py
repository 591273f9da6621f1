# SPDX-License-Identifier: GPL-3.0-or-later
"""One of the options that map old names to new."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..._core.errors import KnopsError
from ..._core.objects import Object


class Map:
    """Checks its entries, and remembers which were used: one that matches nothing is most often a typing error."""

    def __init__(
        self, params: Object, option: str, old: str, new: str, meaning: str, tidy: Callable[[str], str] = str
    ) -> None:
        self.option = option
        self.entries: dict[str, str] = {}
        self._used: set[str] = set()
        for pair in (params.get(option) or {}).items():
            # YAML makes a number of an unquoted project number.
            key, value = (
                tidy(str(side).strip()) if isinstance(side, str) or type(side) is int else "" for side in pair
            )
            for text, pattern, given in ((key, old, pair[0]), (value, new, pair[1])):
                if not text or not re.fullmatch(pattern, text):
                    raise KnopsError(f"{option}: {given!r} is not {meaning}")
            if self.entries.setdefault(key, value) != value:
                raise KnopsError(f"{option} maps {key} twice", "remove one entry")

    def __bool__(self) -> bool:
        return bool(self.entries)

    def first(self, *keys: str) -> str | None:
        for key in keys:
            if key in self.entries:
                self._used.add(key)
                return self.entries[key]
        return None

    def unused(self) -> list[str]:
        return [f"{self.option}: {key} matches nothing." for key in self.entries if key not in self._used]
