# SPDX-License-Identifier: GPL-3.0-or-later
"""The words of include_kinds: Kind or its plural, with or without .GROUP, in any case."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .._errors import KnopsError
from .._model.objects import SERVING_GROUP, Key


def check(word: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(\.[a-z0-9-]+)*", word):
        raise KnopsError(
            f"include_kinds: {word!r} is not the name of a kind",
            "write one like NetworkPolicy or ExternalSecret.external-secrets.io",
        )
    if word.partition(".")[2] == SERVING_GROUP:
        raise KnopsError(f"include_kinds: {word} is Knative Serving's own", "select it with names or include instead")


def name_of(group: str, kind: str) -> str:
    return f"{kind}.{group}" if group else kind


def matches(words: Iterable[str], key: Key) -> bool:
    """Service is Kubernetes' own, never Knative's."""
    kind = key.kind.lower()
    spellings = (kind, f"{kind}s", f"{kind}es", f"{kind.removesuffix('y')}ies")
    parts = (word.lower().partition(".") for word in words)
    return key.group != SERVING_GROUP and any(name in spellings and group in ("", key.group) for name, _dot, group in parts)
