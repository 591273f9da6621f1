# SPDX-License-Identifier: GPL-3.0-or-later
"""A selection that is not understood stops a run that deletes."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError
from ansible_collections.knops.knative.plugins.module_utils._restore.pipeline import read_options

DELETING = [{"prune": True}, {"state": "absent"}, {"on_conflict": "replace"}]


@pytest.mark.parametrize("deleting", DELETING)
@pytest.mark.parametrize(
    ("selection", "named"),
    [
        ({"exclude": ["Web", "Cart"]}, "'Web'"),
        ({"exclude": ["web;cart"]}, "'web;cart'"),
        ({"exclude": ["web cart"]}, "'web cart'"),
        ({"exclude": [" "]}, "exclude is given and names nothing"),
        ({"names": []}, "names is given and names nothing"),
        ({"namespaces": ["", ""]}, "namespaces is given and names nothing"),
    ],
)
def test_a_slip_is_named(selection, named, deleting):
    read_options(selection, False)

    with pytest.raises(KnopsError, match=named):
        read_options(selection | deleting, False)


def test_names_and_patterns_pass():
    settings, _features = read_options({"exclude": ["web", "shop/ca*", "*/db-[!0-3]?"], "state": "absent"}, False)

    assert settings.state.value == "absent"
