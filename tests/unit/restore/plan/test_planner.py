# SPDX-License-Identifier: GPL-3.0-or-later
"""The plan of a whole run, and what a problem does to it."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.wanted import Wanted
from ansible_collections.knops.knative.plugins.module_utils._core.bundle import Bundle
from ansible_collections.knops.knative.plugins.module_utils._core.objects import key_of
from ansible_collections.knops.knative.plugins.module_utils._core.outcome import Outcome
from ansible_collections.knops.knative.plugins.module_utils._restore.plan import planner, results
from ansible_collections.knops.knative.plugins.module_utils._restore.settings import OnConflict, Settings
from ansible_collections.knops.knative.plugins.module_utils._restore.target.state import TargetState

from tests.unit.restore.services.values import backup, target


def config_map(value):
    meta = {"name": "settings", "namespace": "shop"}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": meta, "data": {"MODE": value}}


def planned(on_conflict, parts=None, found=None):
    workload = backup(2)
    for spec in (workload.template["spec"], workload.revisions[0].spec):
        spec["containers"][0]["envFrom"] = [{"configMapRef": {"name": "settings"}}]
    state = TargetState(
        services={workload.key: parts} if parts else {}, objects={key_of(found): found} if found else {}
    )
    wanted = Wanted(Bundle([workload], [config_map("new")]))
    return planner.with_objects(planner.plan_services(wanted, state, Settings(on_conflict=on_conflict), {}))


@pytest.mark.parametrize(
    ("on_conflict", "obstacle", "service", "config", "stops"),
    [
        (OnConflict.FAIL, {}, Outcome.CREATED, Outcome.CREATED, False),
        (OnConflict.FAIL, {"found": config_map("new")}, Outcome.CREATED, Outcome.UNCHANGED, False),
        (OnConflict.SKIP, {"found": config_map("other")}, Outcome.CREATED, Outcome.SKIPPED, False),
        (OnConflict.RENAME, {"found": config_map("other")}, Outcome.FAILED, Outcome.FAILED, False),
        (OnConflict.FAIL, {"parts": target(2)}, Outcome.FAILED, Outcome.SKIPPED, True),
        (OnConflict.SKIP, {"parts": target(2)}, Outcome.SKIPPED, Outcome.SKIPPED, False),
        (OnConflict.RENAME, {"parts": target(2)}, Outcome.UPDATED, Outcome.CREATED, False),
    ],
)
def test_each_object_gets_one_result(on_conflict, obstacle, service, config, stops):
    plan = planned(on_conflict, **obstacle)

    found = sorted((result.key.kind, result.outcome) for result in (*results.left_out(plan), *results.planned(plan)))

    assert (found, plan.is_stopped) == ([("ConfigMap", config), ("Service", service)], stops)
