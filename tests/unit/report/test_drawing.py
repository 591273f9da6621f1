# SPDX-License-Identifier: GPL-3.0-or-later
import itertools
import random
import re
from xml.etree import ElementTree

import pytest
from ansible_collections.knops.knative.plugins.module_utils._report import forest
from ansible_collections.knops.knative.plugins.module_utils._report.drawing import drawing


def tangle(seed):
    """200 Services with long and short names, circles, and one that all call."""
    chance = random.Random(seed)
    names = [f"team{number % 7}/{'x' * chance.choice([3, 10, 55])}{number}" for number in range(200)]
    return {name: sorted({names[0], *chance.sample(names, chance.randrange(4))}) for name in names}


def svg(page):
    return ElementTree.fromstring(re.search("<svg.*</svg>", page, re.DOTALL)[0])


@pytest.mark.parametrize("seed", range(3))
def test_every_arrow_is_drawn_once(seed):
    arrows = tangle(seed)
    drawn = [(box.name, child.name) for tree in forest.trees(arrows) for box in tree.boxes() for child in box.children]
    assert sorted(drawn) == sorted((start, end) for start, ends in arrows.items() for end in ends)


@pytest.mark.parametrize("seed", range(3))
def test_no_boxes_overlap_and_all_fit_the_page(seed):
    picture = svg(drawing([(start, end) for start, ends in tangle(seed).items() for end in ends], [], {}))
    boxes = sorted([int(rect.get(name)) for name in ("y", "x", "width", "height")] for rect in picture.iter("rect"))
    assert len(boxes) > 200
    for (y, x, width, height), (next_y, next_x, _width, _height) in itertools.pairwise(boxes):
        assert next_x > x + width if next_y == y else next_y > y + height
    assert max(x + width for _y, x, width, _height in boxes) <= forest.WIDTH


def test_events_look_unlike_calls_and_names_stay_text():
    picture = svg(drawing([("a/web", "a/<b>")], [("Broker a/hub", "a/web")], {"a/web": "bad"}))
    assert [(box.get("class"), box.find("text").text) for box in picture.iter("g")] == [
        ("dim", "Broker a/hub"),
        ("bad", "a/web"),
        ("dim", "a/<b>"),
    ]
    assert [path.get("class") for path in picture.iter("path")] == ["event", "event head", "call", "call head"]


def test_without_arrows_there_is_no_drawing():
    assert drawing([], [], {"a/web": ""}) == ""
