# SPDX-License-Identifier: GPL-3.0-or-later
"""More Services than the target has room for. TEST_ROOM=60/5 runs it with other numbers."""

import json
import os

import pytest

from tests.migration.preflight.test_rights import rules, without
from tests.support.knative import manifest, ready, template
from tests.support.move import outcomes, thing

SERVICES, ROOM = map(int, os.environ.get("TEST_ROOM", "6/2").split("/"))
# Without this, each pod stays for half a minute longer or more.
SHORT_STAY = {"autoscaling.knative.dev/window": "6s"}


@pytest.mark.timeout(7200)
@pytest.mark.parametrize("lacking", [[], [("list", "resourcequotas"), ("list", "pods")]], ids=["seeing", "blind"])
def test_services_wait_for_room_and_none_fails(target, new_namespace, image, tenant, move, lacking):
    namespace, progress = new_namespace(at=[target]), move.folder / "progress"
    target.create(thing("ResourceQuota", "small", spec={"hard": {"pods": str(ROOM)}}), namespace)
    target.wait("ResourceQuota", namespace, "small", lambda quota: quota["status"].get("used"))
    spec = {"template": template(image, annotations=SHORT_STAY)}
    services = [manifest("Service", f"app-{number}", spec, namespace=namespace) for number in range(SERVICES)]
    backup = move.folder / "services.json"
    backup.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": services}))
    kubeconfig = tenant(target, namespace, without(rules("import"), *lacking))

    result = move.run(src=backup, kubeconfig=kubeconfig, wait_timeout=660, progress_file=progress)

    assert list(outcomes(result).values()) == ["created"] * SERVICES
    assert all(map(ready, target.list("Service", namespace)))
    assert "room" in progress.read_text()
    refused = [event for event in target.list("Event", namespace) if "exceeded quota" in event["message"]]
    assert bool(refused) == bool(lacking)
