# SPDX-License-Identifier: GPL-3.0-or-later
"""Secret values in what a server says."""

import base64
import hashlib

import pytest
from ansible_collections.knops.knative.plugins.module_utils._cluster.masking import LONGEST_TEXT, Masker

LONG = "".join(hashlib.sha256(bytes([number])).hexdigest() for number in range(100))


def shown(text, *values, about_secret=True):
    masker = Masker()
    masker.add(base64.b64encode(value).decode() for value in values)
    return masker.shown(text, about_secret=about_secret)


@pytest.mark.parametrize(
    ("value", "quoted"),
    [
        (b"hunter2", "hunter2"),
        (b"hunter2", "aHVudGVyMg=="),
        (b"1", "1"),
        (b"a\n  b\n", "a\n  b"),
        (b'a"\n', r"a\"\n"),
        (b'a"\n', r"a\\\"\\n"),
        (b"a<b", r"a\u003cb"),
        ("pä".encode(), r"p\u00e4"),
        (b"a\xff\x01", r"a\xff\x01"),
        (b"abc", "[97 98 99]"),
        (b"abc", "{0x61, 0x62, 0x63}"),
        (LONG.encode(), LONG),
        (LONG.encode(), LONG[:10]),
        (LONG.encode(), LONG[1001:4000]),
        (LONG.encode(), base64.b64encode(LONG.encode()).decode()[3:40]),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_each_spelling_is_masked(value, quoted):
    assert shown(f"in v1, '{quoted}' is bad", value) == "in v1, '(hidden)' is bad"


def test_a_value_at_the_cut_leaves_nothing():
    text = shown("x" * (LONGEST_TEXT - 4) + " hunter2 and more", b"hunter2")

    assert text == "x" * (LONGEST_TEXT - 4) + " (hi"


def test_a_text_about_another_kind_loses_only_what_is_no_coincidence():
    values = (b"1", b"app", b"default", b"correct-horse", b"url: serving.knative.dev", LONG.encode())
    kept = 'services.serving.knative.dev "app": 1 error: serviceaccount "default" not found'

    text = shown(f"{kept}, correct-horse, {LONG[5:50]}", *values, about_secret=False)

    assert text == f"{kept}, (hidden), (hidden)"


@pytest.mark.parametrize(("about_secret", "length"), [(True, 8), (False, 24)])
def test_the_shortest_piece_is_found_wherever_it_stands(about_secret, length):
    for lead in range(length):
        text = shown("_" * lead + LONG[100 : 100 + length], LONG.encode(), about_secret=about_secret)

        assert text == "_" * lead + "(hidden)"


def test_a_value_counts_for_a_text_that_was_seen_before_it():
    masker = Masker()
    assert masker.shown("hunter2", about_secret=True) == "hunter2"

    masker.add(["aHVudGVyMg=="])

    assert masker.shown("hunter2", about_secret=True) == "(hidden)"
