# SPDX-License-Identifier: GPL-3.0-or-later
"""Lay a graph out as trees that grow from left to right.

A graph of 200 Services with one box for each is a tangle. So a name gets a box wherever an arrow ends at it, and its
own arrows start at just one of them. No lines cross, the width is bounded, and the height grows with the arrows.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field

# In pixels. The font is monospace, so that widths are known without a browser.
WIDTH, GAP, PADDING, CHARACTER = 1100, 34, 8, 7.3
LONGEST_LABEL = 60


@dataclass
class Box:
    name: str
    left: int
    row: int
    children: list[Box] = field(default_factory=list)
    # Its arrows start at another of its boxes.
    is_continued: bool = False

    @property
    def right(self) -> int:
        return self.left + width(self.name)

    @property
    def last_row(self) -> int:
        return self.children[-1].last_row if self.children else self.row

    def boxes(self) -> list[Box]:
        return [self, *(box for child in self.children for box in child.boxes())]


def label(name: str) -> str:
    half = LONGEST_LABEL // 2
    return name if len(name) <= LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"


def width(name: str) -> int:
    return round(len(label(name)) * CHARACTER) + 2 * PADDING


def trees(arrows: dict[str, list[str]]) -> list[Box]:
    """Every arrow is in exactly one tree. Each tree's rows count from 0."""
    targets = {target for listed in arrows.values() for target in listed}
    # What nothing points at comes first. A circle has no such start.
    waiting = deque(sorted((name for name in arrows if arrows[name]), key=lambda name: (name in targets, name)))
    drawn: set[str] = set()

    def grow(name: str, left: int, row: int, postponed: list[str]) -> Box:
        box, following = Box(name, left, row), arrows.get(name) or []
        if not following:
            return box
        if name in drawn or box.right + GAP + max(map(width, following)) > WIDTH:
            box.is_continued = True
            postponed.append(name)
            return box
        drawn.add(name)
        for target in following:
            box.children.append(grow(target, box.right + GAP, row, postponed))
            row = box.last_row + 1
        return box

    found = []
    while waiting:
        if (start := waiting.popleft()) not in drawn:
            postponed: list[str] = []
            found.append(grow(start, 0, 0, postponed))
            waiting.extendleft(reversed(postponed))
    return found
