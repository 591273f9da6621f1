# SPDX-License-Identifier: GPL-3.0-or-later
"""Wanted, last written and live: whether the target differs, and who changed it."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._restore.drift import comparison

from tests.unit.restore.objects.values import edited, imported, thing

KINDS = [
    (thing("ConfigMap", data={"a": "1"}), "data", {"a": "2"}),
    (thing("Secret", type="Opaque", data={"a": "MQ=="}), "data", {"a": "Mg=="}),
    (thing("Kettle", "tests.example/v1", spec={"litres": 1}), "spec", {"litres": 2}),
]


def verdict(wanted, live):
    drift = comparison.of_object(wanted, live)
    return bool(drift.changes), drift.was_changed


@pytest.mark.parametrize(("old", "field", "values"), KINDS)
def test_a_change_at_the_source_is_told_from_one_at_the_target(old, field, values):
    new, live = old | {field: values}, imported(old)

    assert verdict(old, live) == (False, False)
    assert verdict(new, live) == (True, False)
    assert verdict(old, edited(live, field, **values)) == (True, True)
    assert verdict(new, edited(live, field, **values)) == (False, True)


def test_what_the_target_fills_in_is_no_difference_but_what_the_source_drops_is():
    wanted = thing("Kettle", "tests.example/v1", spec={"litres": 1, "whistles": True})
    live = imported(wanted, colour="steel")

    assert verdict(wanted, live) == (False, False)
    assert verdict(wanted | {"spec": {"litres": 1}}, live) == (True, False)


def test_only_the_labels_that_an_import_set_count():
    wanted = thing("ConfigMap", labels={"ours": "1"}, data={"a": "1"})
    theirs, ours = imported(wanted), imported(wanted)
    theirs["metadata"]["labels"]["theirs"] = "1"
    ours["metadata"]["labels"]["ours"] = "2"

    assert [verdict(wanted, live) for live in (theirs, ours)] == [(False, False), (True, True)]


def test_no_change_holds_a_value_of_a_secret():
    old, field, values = KINDS[1]

    (change,) = comparison.of_object(old | {field: values}, imported(old)).changes

    assert change == ("data.a", "(hidden)", "(hidden)")
