# SPDX-License-Identifier: GPL-3.0-or-later
"""Knative watches each kind by itself, so what it knows of one can be behind what it knows of another."""

import pytest

from tests.cluster.settings import STAND_IN, changed, has_stand_in
from tests.support import faults, judge, modules
from tests.support.knative import LATEST, to


@pytest.fixture(params=["Service", "Configuration", "Revision", "Route"])
def behind(request, target, namespace):
    """The target's controllers learn of each change of one kind a second late."""
    if not has_stand_in(target):
        pytest.skip("NOT TESTED: a watch that is behind. Only the stand-in can be asked for one.")
    with changed(target, namespace, STAND_IN, {f"{request.param}-lag": "1"}):
        yield


def test_each_end_of_a_hold_serves_only_what_it_should(source, target, namespace, move, behind):
    def look():
        """As the run has left it, and once Knative has caught up."""
        left = target.snapshot(namespace, "app")
        assert "knops.knative/hold" not in left.configuration["metadata"]["annotations"]
        target.settle(namespace, "app")
        return target.snapshot(namespace, "app")

    def kill_once_unmarked(request):
        removed = [op["path"] for op in request.json if op["op"] == "remove"] if request.method == "PATCH" else []
        if "/services/" in request.path and any(path.endswith("hold") for path in removed):
            move.link.cut_from(0, faults.FORBIDDEN)

    source.deploy(namespace, "app", "dev.local/app:1")
    source.deploy(namespace, "app", "dev.local/app:2")
    move.run()
    old = look()
    source.deploy(namespace, "app", "dev.local/new:3", traffic=[to(LATEST, 100, "new")])

    assert "its old traffic back" in move.fail(image_map={"dev.local/new": "dev.local/broken"})["msg"]
    assert judge.faults(old, look(), recorder=move.recorder) == {}

    # A kill just before the adoption, with the new Revision Ready and the new split on the Service.
    move.link.after = kill_once_unmarked
    assert "may still be held" in move.fail()["msg"]
    move.link.reset()
    move.link.after = lambda _request: None
    modules.succeed("kn_import", kubeconfig=target.kubeconfig, namespaces=[namespace], release_holds=True)
    assert judge.state_faults(look(), [("dev.local/app:2", 100)]) == []
    assert move.recorder.splits("app") == [old.split]

    move.run(on_target_changed="overwrite")
    look()
    move.assert_restored(others=old.revisions, old_split=old.split, deploys=0)
