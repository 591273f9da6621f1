# SPDX-License-Identifier: GPL-3.0-or-later
"""Requests that do not depend on each other, side by side."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def each(function: Callable[[_Item], _Result], items: Iterable[_Item], width: int = 16) -> list[_Result]:
    """The results in order. The first error ends it, and what has not started does not."""
    pool = ThreadPoolExecutor(width)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)
