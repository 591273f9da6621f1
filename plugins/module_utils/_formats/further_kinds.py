# SPDX-License-Identifier: GPL-3.0-or-later
"""Which objects of a file the option include_kinds names. No API server can be asked for a kind's other names."""

from __future__ import annotations

from .._bundle import kind_names
from .._model.objects import Key, Object


def asked_for(key: Key, params: Object | None) -> bool:
    return kind_names.matches((params or {}).get("include_kinds") or [], key)
