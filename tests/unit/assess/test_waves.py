# SPDX-License-Identifier: GPL-3.0-or-later
import random

import pytest
from ansible_collections.knops.knative.plugins.module_utils._assess.waves import waves


def test_callees_come_first_and_a_circle_moves_together():
    calls = {"web": ["a", "ledger", "unselected"], "a": ["b"], "b": ["a", "ledger"], "ledger": ["ledger"], "model": []}
    assert waves(calls) == [["ledger", "model"], ["a", "b"], ["web"]]


def test_a_chain_may_be_longer_than_the_stack():
    names = [f"app{number}" for number in range(3000)]
    assert waves({name: names[index + 1 : index + 2] for index, name in enumerate(names)}) == [[n] for n in names[::-1]]


@pytest.mark.parametrize("seed", range(30))
def test_a_callee_shares_its_callers_wave_only_if_it_calls_back(seed):
    chance, names = random.Random(seed), list("abcdefghijkl")
    calls = {name: chance.sample(names, chance.randrange(3)) for name in names}
    reach = {name: set(callees) for name, callees in calls.items()}
    for _round in names:
        reach = {name: found.union(*(reach[other] for other in found)) for name, found in reach.items()}
    found = waves(calls)
    assert sorted(name for wave in found for name in wave) == names
    number = {name: index for index, wave in enumerate(found) for name in wave}
    for caller, callees in calls.items():
        for callee in callees:
            assert number[callee] == number[caller] if caller in reach[callee] else number[callee] < number[caller]
