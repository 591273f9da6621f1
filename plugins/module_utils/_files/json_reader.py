# SPDX-License-Identifier: GPL-3.0-or-later
"""JSON, one value or several in a row. YAML parsers refuse some of it: tabs, and the escapes of an emoji."""

from __future__ import annotations

import json
import math
import re
import sys
from collections.abc import Iterator
from typing import Any

from .._core.errors import KnopsError
from .._core.objects import Object
from . import limits, scalars

# What may stand around a value: white space, and YAML's comments and document marks.
BETWEEN = r"(?:\s|#[^\n]*(?:\n|\Z)|---|\.\.\.)"
_SPACE = re.compile(BETWEEN + "{0,100000}")
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_TOKEN = re.compile(rf"({_STRING})(\s*:)?|[{{}}]")
_NUMBER = re.compile(rf"{_STRING}|(NaN|Infinity|[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class NotJson(KnopsError):
    """A syntax error: the text may still be YAML."""


def documents(data: bytes, origin: str) -> Iterator[tuple[int, Any]]:
    """Each value, with its first line."""

    def mapping(pairs: list[tuple[str, Any]]) -> Object:
        result: Object = {}
        for key, value in pairs:
            if key in result:
                raise KnopsError(f"{origin}, line {_repeat(text)}: the key {key[:80]!r} appears twice", "remove one")
            result[sys.intern(key)] = value
        return result

    decoder = json.JSONDecoder(object_pairs_hook=mapping, parse_float=scalars.number, parse_constant=scalars.number)
    try:
        text = data.decode()
        line, counted, end = 1, 0, 0
        while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
            line, counted = line + text.count("\n", counted, start), start
            value, end = decoder.raw_decode(text, start)
            check_depth(value, origin)
            if _SURROGATE.search(text, start, end):
                json.dumps(value, ensure_ascii=False).encode()
            yield line, value
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        raise NotJson(
            f"{origin}, line {error.lineno}: this is not valid JSON ({problem})",
            "correct it or, if it was cut short, get a whole copy",
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise KnopsError(
            f"{origin}, line {line}: there is a byte that is not UTF-8", "save the file as UTF-8"
        ) from None
    except UnicodeEncodeError:
        raise KnopsError(f"{origin}, from line {line}: a \\u escape is half of a character", "correct it") from None
    except ValueError:
        raise KnopsError(
            f"{origin}, line {_odd_number(text)}: Kubernetes cannot hold this number", "put it in quotes"
        ) from None
    except RecursionError:
        raise limits.too_deep(origin) from None


def _repeat(text: str) -> int:
    """The line of the repeated key in the first object that ends with one, which the parser does not tell."""
    stack: list[tuple[set[str], list[int]]] = [(set(), [])]
    for token in _TOKEN.finditer(text):
        keys, repeats = stack[-1]
        if token[0] == "{":
            stack.append((set(), []))
        elif token[0] == "}" and repeats:
            return text.count("\n", 0, repeats[0]) + 1
        elif token[0] == "}" and len(stack) > 1:
            stack.pop()
        elif token[2]:
            repeats += [token.start()] if token[1] in keys else []
            keys.add(token[1])
    return 1


def _odd_number(text: str) -> int:
    """The line of the first number that is not finite, which the parser does not tell either."""
    found = next((token for token in _NUMBER.finditer(text) if token[1] and not math.isfinite(float(token[1]))), None)
    return text.count("\n", 0, found.start() if found else 0) + 1


def check_depth(value: Any, origin: str) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _depth in range(limits.DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return
    raise limits.too_deep(origin)
