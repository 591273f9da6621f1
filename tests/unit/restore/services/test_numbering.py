# SPDX-License-Identifier: GPL-3.0-or-later
"""The generation labels keep the invariant, whatever the target holds."""

from ansible_collections.knops.knative.plugins.module_utils._restore.services.plan.numbering import fit_below, number
from hypothesis import given, settings
from hypothesis import strategies as st

NAMES, NUMBERS = st.sampled_from("abcdefgh"), st.integers(1, 12)


def test_the_sources_labels_are_kept_on_an_empty_target():
    wanted = {"a": 3, "b": 199, "c": 200}

    found = number(wanted, ["b", "c"], {}, 200, lambda _: False)

    assert (found.labels, found.generation) == (wanted, 200)


def test_a_rollback_puts_the_latest_ready_revision_and_those_after_it_on_top():
    present = {"a": 1, "b": 2, "c": 3, "d": 4}

    found = number({"b": 2, "c": 3}, ["b", "c"], present, 5, lambda _: False)

    assert (found.labels, found.generation) == ({"a": 1, "d": 4, "b": 5, "c": 6}, 6)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.dictionaries(NAMES, NUMBERS, min_size=1),
    st.integers(1, 3),
    st.dictionaries(NAMES, st.none() | NUMBERS),
    NUMBERS,
    st.sets(st.integers(1, 30)),
)
def test_the_invariant(wanted, length, present, least, taken):
    tail = list(wanted)[-length:]

    found = number(wanted, tail, present, least, taken.__contains__)

    assert found.labels.keys() == {*wanted, *present}
    assert len(set(found.labels.values())) == len(found.labels)
    assert sorted(found.labels, key=found.labels.get)[-len(tail) :] == tail
    assert found.labels[tail[-1]] == found.generation >= max({least, *taken})


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(NAMES, NUMBERS), st.sets(NUMBERS), NUMBERS)
def test_older_revisions_fit_below_exactly_where_there_is_room(missing, used, ceiling):
    free = set(range(1, ceiling)) - used

    found = fit_below(missing, {str(label): label for label in used}, ceiling)

    assert (found is None) == (len(missing) > len(free))
    if found is not None:
        assert len(set(found.values()) & free) == len(missing)
