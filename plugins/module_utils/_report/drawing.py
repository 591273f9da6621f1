# SPDX-License-Identifier: GPL-3.0-or-later
"""Who calls whom and where events flow, as inline SVG."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from . import forest
from .forest import Box
from .html import text

Arrow = tuple[str, str]

ROW, HEIGHT, BETWEEN_TREES = 26, 20, 12
STYLE = """
.drawing { overflow-x: auto }
svg { display: block; font: 12px ui-monospace, monospace }
svg text { fill: currentColor; dominant-baseline: central }
svg rect { fill: currentColor; fill-opacity: .07; stroke: currentColor; stroke-opacity: .6 }
svg path { fill: none; stroke: var(--dim); stroke-width: 1.3 }
svg .event, .legend .event { color: #a855f7 }
svg path.event { stroke: currentColor; stroke-dasharray: 4 3 }
svg path.head { stroke-dasharray: none }
"""
LEGEND = (
    '<p class="legend">A solid arrow is a call, and <span class="event">a dashed one carries events</span>. '
    '<span class="bad">Red</span> is blocked, <span class="warn">amber</span> needs work by hand, and '
    '<span class="dim">grey</span> is not copied. A name has a box wherever an arrow ends at it. '
    "Three dots mean that its own arrows are drawn at another of its boxes.</p>"
)


def drawing(calls: Iterable[Arrow], events: Iterable[Arrow], tones: dict[str, str]) -> str:
    """tones has the CSS class of each name's boxes. Without arrows there is no drawing."""
    flows = set(events)
    arrows: dict[str, list[str]] = defaultdict(list)
    for start, end in sorted({*calls, *flows}):
        arrows[start].append(end)
    shapes, top, right = list[str](), 1, 0
    for tree in forest.trees(arrows):
        for box in tree.boxes():
            shapes += [*_arrows(box, top, flows), _box(box, top, tones.get(box.name, "dim"))]
            right = max(right, box.right + forest.GAP)
        top += (tree.last_row + 1) * ROW + BETWEEN_TREES
    if not shapes:
        return ""
    size = f'width="{right}" height="{top}" viewBox="-1 0 {right} {top}"'
    opening = f'<div class="drawing"><svg {size} role="img" aria-label="Who calls whom, and where events flow">'
    return "\n".join([LEGEND, opening, *shapes, "</svg></div>"])


def _middle(box: Box, top: int) -> int:
    return top + box.row * ROW + HEIGHT // 2


def _box(box: Box, top: int, tone: str) -> str:
    y, label = _middle(box, top), forest.label(box.name)
    whole = f"<title>{text(box.name)}</title>" if label != box.name else ""
    dots = f'<text x="{box.right + 4}" y="{y}">···</text>' if box.is_continued else ""
    return (
        f'<g class="{tone}">{whole}'
        f'<rect x="{box.left}" y="{y - HEIGHT // 2}" width="{box.right - box.left}" height="{HEIGHT}" rx="4"/>'
        f'<text x="{box.left + forest.PADDING}" y="{y}">{text(label)}</text>{dots}</g>'
    )


def _arrows(box: Box, top: int, flows: set[Arrow]) -> Iterator[str]:
    """The arrows of one box share a trunk, of which each draws the piece that leads to it."""
    trunk = box.right + forest.GAP // 3
    start = f"M{box.right} {_middle(box, top)}H{trunk}"
    for child in box.children:
        y, style = _middle(child, top), "event" if (box.name, child.name) in flows else "call"
        yield f'<path class="{style}" d="{start}V{y}H{child.left}"/>'
        yield f'<path class="{style} head" d="M{child.left - 6} {y - 4}l6 4l-6 4"/>'
        start = f"M{trunk} {y}"
