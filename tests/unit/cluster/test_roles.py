# SPDX-License-Identifier: GPL-3.0-or-later
import pytest
from ansible_collections.knops.knative.plugins.module_utils._cluster import roles


@pytest.mark.parametrize(
    ("cluster", "verb", "resource", "group", "role"),
    [
        ("the source (old)", "list", "secrets", "", "the Role knops-export-all,"),
        ("the target (new)", "create", "triggers", "eventing.knative.dev", "the Role knops-import-all,"),
        ("the target (new)", "delete", "services", "serving.knative.dev", "the Role knops-prune,"),
        ("the target (new)", "create", "namespaces", "", "the ClusterRole knops-import,"),
        ("the target (new)", "create", "gadgets", "made-up.example", "a rule of your own,"),
    ],
)
def test_a_missing_right_names_the_role_that_has_it(cluster, verb, resource, group, role):
    refusal = f'User "u" cannot {verb} resource "{resource}" in API group "{group}" in the namespace "shop"'
    assert role in roles.way_out(cluster, roles.in_refusal(refusal))
