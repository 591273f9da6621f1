# SPDX-License-Identifier: GPL-3.0-or-later
"""Check the type of every field that this collection reads, so that no later code has to. Other fields pass.

A shape is a type, a Text, [shape of each item] or {field: shape}. The field "*" stands for all others, and a
field that ends in "!" is required. No message quotes a value, which may be a Secret's.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from .errors import KnopsError


class Text(NamedTuple):
    pattern: re.Pattern[str]
    meaning: str


_LABEL = r"[a-z0-9](?:[a-z0-9-]*[a-z0-9])?"
NAME = Text(
    re.compile(rf"(?=.{{1,253}}\Z){_LABEL}(?:\.{_LABEL})*"),
    'a Kubernetes name (at most 253 lower-case letters, digits, "-" and ".")',
)
NAMESPACE = Text(
    re.compile(rf"(?=.{{0,63}}\Z)(?:{_LABEL})?"), 'a namespace\'s name (at most 63 lower-case letters, digits and "-")'
)
# All that Kubernetes asks of the name of a Role, for one.
PATH_SEGMENT = Text(
    re.compile(r"(?!\.\.?\Z)[^/%\x00-\x1f\x7f]{1,253}"),
    'a Kubernetes name (at most 253 characters, without "/" and "%")',
)
BASE64 = Text(re.compile(r"[A-Za-z0-9+/\r\n]*=?=?[\r\n]*"), "base64")

_WORDS = {str: "text", int: "a whole number", float: "a fraction", bool: "true or false", dict: "a map", list: "a list"}


class _Mismatch(Exception):
    def __init__(self, problem: str, way_out: str = "correct it") -> None:
        self.problem, self.way_out = problem, way_out
        self.path = ""


def check(value: Any, shape: Any, place: str, field: str = "") -> None:
    """Also removes the nulls among the fields that it knows, as the API server does."""
    try:
        _check(value, shape)
    except _Mismatch as mismatch:
        path = (field + mismatch.path).lstrip(".")
        raise KnopsError(f"{place}: {path or 'the content'} {mismatch.problem}", mismatch.way_out) from None


def _check(value: Any, shape: Any) -> None:
    wanted: Any = shape if isinstance(shape, type) else str if isinstance(shape, Text) else type(shape)
    if type(value) is not wanted:
        quotable = wanted is str and isinstance(value, int | float)
        found = _WORDS.get(type(value), "empty").replace("true or false", "a boolean")
        raise _Mismatch(
            f"must be {_WORDS[wanted]}, but is {found}",
            "put it in quotes" if quotable else "correct it",
        )
    if isinstance(shape, dict):
        _check_fields(value, shape)
    elif isinstance(shape, list):
        for index, item in enumerate(value):
            _descend(item, shape[0], index)
    elif isinstance(shape, Text) and not shape.pattern.fullmatch(value):
        raise _Mismatch(f"is not {shape.meaning}")
    elif wanted is int and not -(2**63) <= value < 2**63:
        raise _Mismatch("is too large")


def _check_fields(value: dict[str, Any], shape: dict[str, Any]) -> None:
    for field, item in list(value.items()):
        inner = shape.get(field) or shape.get(field + "!") or shape.get("*")
        if inner is None:
            continue
        if item is None:
            del value[field]
        elif inner is not str or type(item) is not str:
            _descend(item, inner, field)
    for field in shape:
        if field[-1] == "!" and value.get(field[:-1], "") in ("", []):
            missing = _Mismatch("is missing", "add it or, if the file was cut short, get a whole copy")
            missing.path = "." + field[:-1]
            raise missing


def _descend(value: Any, shape: Any, step: str | int) -> None:
    try:
        _check(value, shape)
    except _Mismatch as mismatch:
        name = f"[{step}]" if isinstance(step, int) else f".{step}" if step.isidentifier() else f"[{step[:80]!r}]"
        mismatch.path = name + mismatch.path
        raise
