# SPDX-License-Identifier: GPL-3.0-or-later
"""A Secret that an operator makes at the target is not missing, and its Service waits for that operator."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.wanted import Wanted
from ansible_collections.knops.knative.plugins.module_utils._core.bundle import Bundle
from ansible_collections.knops.knative.plugins.module_utils._core.objects import Key, key_of
from ansible_collections.knops.knative.plugins.module_utils._restore.objects import readiness
from ansible_collections.knops.knative.plugins.module_utils._restore.plan import planner
from ansible_collections.knops.knative.plugins.module_utils._restore.preflight import references
from ansible_collections.knops.knative.plugins.module_utils._restore.settings import Settings
from ansible_collections.knops.knative.plugins.module_utils._restore.target.state import TargetState

from tests.unit.report.manifests import thing
from tests.unit.restore.services.values import backup

# Each makes the Secret "login", and says by this condition that it has.
MAKERS = [
    (thing("ExternalSecret", "shop/vault", "external-secrets.io/v1", spec={"target": {"name": "login"}}), "Ready"),
    (thing("ExternalSecret", "shop/login", "external-secrets.io/v1", spec={}), "Ready"),
    (thing("SealedSecret", "shop/login", "bitnami.com/v1alpha1", spec={}), "Synced"),
    (thing("Certificate", "shop/tls", "cert-manager.io/v1", spec={"secretName": "login"}), "Ready"),
]


def planned(maker, secret):
    workload = backup(1)
    for spec in (workload.template["spec"], workload.revisions[0].spec):
        spec["containers"][0]["envFrom"] = [{"secretRef": {"name": secret}}]
    state = TargetState(referenced={Key("", "Secret", "shop", secret): False})
    return planner.plan_services(Wanted(Bundle([workload], [maker])), state, Settings(), {})


@pytest.mark.parametrize("maker", [maker for maker, _condition in MAKERS])
def test_only_the_secret_that_it_makes_counts_as_there(maker):
    plan = planned(maker, "login")
    assert list(references.problems(plan, None)) == []
    assert key_of(maker) in plan.dependencies.needs[backup(1).key]

    (problem,) = references.problems(planned(maker, "other"), None)
    assert "Secret shop/other" in problem.cause


@pytest.mark.parametrize(("maker", "condition"), MAKERS)
@pytest.mark.parametrize("status", ["True", "False"])
def test_its_own_condition_says_whether_it_works(maker, condition, status):
    found = maker | {"status": {"conditions": [{"type": condition, "status": status}]}}
    assert readiness.is_ready(found) == (status == "True")
