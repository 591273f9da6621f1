# SPDX-License-Identifier: GPL-3.0-or-later
"""What Kubernetes takes an unquoted YAML scalar for. PyYAML disagrees on y, 08, 1e3, 0o17, 22:22, dates and =."""

from __future__ import annotations

import math
import re

Scalar = str | int | float | bool | None


def _spellings(*words: str) -> list[str]:
    return [spelling for word in words for spelling in (word, word.capitalize(), word.upper())]


WORDS: dict[str, Scalar] = {
    **dict.fromkeys(_spellings("y", "yes", "true", "on"), True),
    **dict.fromkeys(_spellings("n", "no", "false", "off"), False),
    **dict.fromkeys(_spellings("", "~", "null"), None),
}

_NUMBER_STARTS = frozenset("+-.0123456789")
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|(0[0-7]+)|0|[1-9][0-9]*)")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_LONGEST_NUMBER = 400


def resolve(text: str) -> Scalar:
    """Raises ValueError for infinity and NaN, which have no JSON form."""
    if text in WORDS:
        return WORDS[text]
    if text[0] not in _NUMBER_STARTS or len(text) > _LONGEST_NUMBER:
        return text
    digits = text.replace("_", "")
    if integer := _INTEGER.fullmatch(digits):
        return int(digits, 8 if integer[1] else 0)
    if _FLOAT.fullmatch(digits) and math.isfinite(float(digits)):
        return number(digits)
    if _NOT_FINITE.fullmatch(text):
        raise ValueError("not finite")
    return text


def number(text: str) -> int | float:
    """A whole number is an integer by the time the API server has it, however it was spelled."""
    value = float(text)
    if not math.isfinite(value):
        raise ValueError("not finite")
    return int(value) if value.is_integer() and abs(value) < 2**63 else value


def as_key(value: Scalar) -> str:
    if isinstance(value, str):
        return value
    return "null" if value is None else str(value).lower()
