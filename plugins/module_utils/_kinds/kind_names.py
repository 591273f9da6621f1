# SPDX-License-Identifier: GPL-3.0-or-later
"""The words of include_kinds: Kind or its plural, with or without .GROUP, in any case."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .._core.errors import KnopsError
from .._core.objects import SERVING_GROUP, Key


def check(word: str, option: str = "include_kinds") -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(\.[a-z0-9-]+)*", word):
        raise KnopsError(
            f"{option}: {word!r} is not the name of a kind",
            "write one like NetworkPolicy or ExternalSecret.external-secrets.io",
        )
    if word.partition(".")[2] == SERVING_GROUP:
        raise KnopsError(f"{option}: {word} is Knative Serving's own", "select it with names or include instead")


def name_of(group: str, kind: str) -> str:
    return f"{kind}.{group}" if group else kind


def matches(words: Iterable[str], key: Key) -> bool:
    for word in words:
        name, _dot, group = word.strip().lower().partition(".")
        # Alone, "Service" is Kubernetes' own, as for kubectl.
        same_group = group == key.group or (not group and key.kind != "Service" and key.group != SERVING_GROUP)
        if same_group and name in (key.kind.lower(), plural(key.kind)):
            return True
    return False


def plural(kind: str) -> str:
    """A guess, for where no API server can be asked."""
    word = kind.lower()
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + "es" if word.endswith(("s", "x", "ch", "sh")) else word + "s"
