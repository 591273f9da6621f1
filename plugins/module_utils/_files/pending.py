# SPDX-License-Identifier: GPL-3.0-or-later
"""How to read a tree whose change was cut short, so that it is the old tree or the new one.

A change first puts each new file beside the old one, under a hidden name; an empty one stands for a removal. Then it
makes a mark at the top of the tree, and from that moment the hidden files count. Only then do they take their places.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

MARK = ".knops-changing"
_NEW = ".knops-new."


def new_file(path: str) -> str:
    folder, name = os.path.split(os.path.realpath(path))
    return os.path.join(folder, _NEW + name)


def with_new(names: Iterable[str]) -> list[str]:
    """The names in a folder, with each hidden file under the name that it is to get."""
    return sorted({name.removeprefix(_NEW) for name in names} - {""})


def current(path: str) -> str | None:
    """The file that has this path's content. None where the tree does not have it."""
    folder = os.path.dirname(os.path.abspath(path))
    is_marked = any(os.path.exists(os.path.join(top, MARK)) for top in (folder, os.path.dirname(folder)))
    if is_marked and os.path.isfile(new := new_file(path)):
        return new if os.path.getsize(new) else None
    return path if os.path.lexists(path) else None
