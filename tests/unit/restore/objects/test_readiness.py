# SPDX-License-Identifier: GPL-3.0-or-later
"""How long an import waits for an object that says that it is not Ready."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._restore.objects.readiness import patience


@pytest.mark.parametrize("kind", ["PingSource", "ApiServerSource", "ContainerSource"])
@pytest.mark.parametrize(("reason", "seconds"), [("MinimumReplicasUnavailable", 120), ("NotFound", 20)])
def test_an_event_source_gets_the_time_to_start_its_pod(kind, reason, seconds):
    found = {
        "apiVersion": "sources.knative.dev/v1",
        "kind": kind,
        "metadata": {"name": "tick", "namespace": "shop"},
        "status": {"conditions": [{"type": "Ready", "status": "False", "reason": reason}]},
    }
    assert patience(found) == seconds
