# SPDX-License-Identifier: GPL-3.0-or-later
"""YAML that means the same to Kubernetes, to YAML 1.1 and to YAML 1.2, and whose bytes depend on no library."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from .._core.objects import Object
from .scalars import WORDS

# Every reader's numbers, dates and signs start with something other than a letter or a slash.
_PLAIN = re.compile(r"[A-Za-z/](?:[A-Za-z0-9_./@=+:, -]*[A-Za-z0-9_./=+-])?")
_UNPRINTABLE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff"
_ESCAPED = re.compile(rf'["\\\t\n{_UNPRINTABLE}]')
# Besides what a block cannot hold: white space that an editor or a git hook would trim.
_NOT_A_BLOCK = re.compile(rf"[{_UNPRINTABLE}]|\A\s|[ \t]$|\n\n\Z", re.MULTILINE)
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}
# Parsers look at most 1,024 bytes ahead for the colon.
_LONGEST_KEY = 250


def dump(document: Object) -> str:
    """Top-level keys keep their order. All others are sorted."""
    return "".join(_entries(document, list(document), "", ""))


def _entries(mapping: Object, keys: list[str], lead: str, indent: str) -> Iterator[str]:
    for key in keys:
        name = _text(key)
        head = f"{lead}{name}:" if len(name) <= _LONGEST_KEY else f"{lead}? {name}\n{indent}:"
        value, inner = mapping[key], indent + "  "
        if value and isinstance(value, dict):
            yield head + "\n" + "".join(_entries(value, sorted(value), inner, inner))
        elif value and isinstance(value, list):
            yield head + "\n"
            yield from _items(value, indent if len(name) <= _LONGEST_KEY else inner)
        else:
            yield f"{head} {_scalar(value, inner)}\n"
        lead = indent


def _items(items: list[Any], indent: str) -> Iterator[str]:
    inner = indent + "  "
    for item in items:
        if item and isinstance(item, dict):
            yield "".join(_entries(item, sorted(item), indent + "- ", inner))
        elif item and isinstance(item, list):
            yield indent + "-\n" + "".join(_items(item, inner))
        else:
            yield f"{indent}- {_scalar(item, inner)}\n"


def _scalar(value: Any, indent: str) -> str:
    if isinstance(value, str):
        if "\n" not in value or _NOT_A_BLOCK.search(value):
            return _text(value)
        lines = "\n".join(line and indent + line for line in value.removesuffix("\n").split("\n"))
        return ("|\n" if value.endswith("\n") else "|-\n") + lines
    if isinstance(value, float):
        # YAML 1.1 takes 1e-07 for text.
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    return "null" if value is None else str(value).lower()


@lru_cache(maxsize=4096)
def _text(value: str) -> str:
    if _PLAIN.fullmatch(value) and ": " not in value and value.lower() not in WORDS:
        return value
    return '"' + _ESCAPED.sub(lambda found: _ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04x}", value) + '"'
