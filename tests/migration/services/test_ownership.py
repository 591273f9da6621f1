# SPDX-License-Identifier: GPL-3.0-or-later
"""Orphans are adopted. What is on its way out is not, and neither is what another controller owns."""

import threading

import pytest

from tests.support import histories, judge
from tests.support.knative import KNATIVE, template
from tests.support.move import outcomes, thing

KEEP = {"metadata": {"finalizers": ["tests.example/keep"]}}
LET_GO = {"metadata": {"finalizers": None}}


def orphan(cluster, namespace, kind, label, parts):
    """As kubectl delete --cascade=orphan. Knative's webhook holds that up until the parts lose their owner's label."""
    cluster.delete(kind, namespace, "app", "Orphan")
    for part in parts:
        for obj in cluster.list(part, namespace):
            change = {"labels": {KNATIVE + label: None}, "ownerReferences": None}
            cluster.patch(part, namespace, obj["metadata"]["name"], {"metadata": change})
    cluster.wait_gone(kind, namespace, "app")


@pytest.mark.parametrize("left", [("Configuration", "Route"), ("Configuration",), ("Route",), ()], ids=str)
def test_orphans_are_adopted_again(source, target, namespace, move, left):
    histories.generated_split(source, namespace, "app")
    move.run()
    before = target.snapshot(namespace, "app")
    orphan(target, namespace, "Service", "service", ["Configuration", "Route"])
    if "Route" not in left:
        target.delete("Route", namespace, "app")
        target.wait_gone("Route", namespace, "app")
    if "Configuration" not in left:
        orphan(target, namespace, "Configuration", "configuration", ["Revision"])

    move.run()

    move.assert_settled()
    uids = [{r["metadata"]["uid"] for r in s.revisions.values()} for s in (before, target.snapshot(namespace, "app"))]
    assert uids[0] == uids[1]
    move.assert_restored(recorder=move.recorder if "Route" in left else None, deploys=2, delete=True)


def test_a_service_that_an_operator_owns_at_the_target_is_not_touched(source, target, namespace, move):
    histories.deploys(source, namespace, "app", "app", "app")
    target.ensure_namespace(namespace)
    owner = target.create(thing("ConfigMap", "operator"), namespace)["metadata"]
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": "operator", "uid": owner["uid"], "controller": True}
    target.deploy(namespace, "app", "dev.local/app:1", metadata={"ownerReferences": [reference]})

    assert "the ConfigMap operator manages the Service" in move.refused()


def test_a_service_that_is_being_deleted_is_waited_for_or_refused(source, target, namespace, move):
    histories.three_deploys(source, namespace, "app")
    move.run()
    target.patch("Service", namespace, "app", KEEP)
    target.delete("Service", namespace, "app")

    assert "Service app is being deleted" in move.refused(wait_timeout=1)
    threading.Timer(2, target.patch, ["Service", namespace, "app", LET_GO]).start()
    assert outcomes(move.run()) == {"app": "created"}

    move.assert_restored(recorder=None)


def test_a_namespace_that_is_being_deleted_is_refused(source, target, namespace, move):
    source.deploy(namespace, "app", "dev.local/app:1")
    target.ensure_namespace(namespace)
    target.create(thing("ConfigMap", "slow-to-go", KEEP["metadata"]), namespace)
    target.delete("Namespace", None, namespace)
    try:
        assert "its namespace is being deleted" in move.refused(wait_timeout=1)
    finally:
        target.patch("ConfigMap", namespace, "slow-to-go", LET_GO)


def test_an_owner_that_is_made_again_in_mid_run_is_noticed(source, target, namespace, move):
    histories.slow_canary(source, namespace, "app")
    made = []

    def make_again(request):
        if request.is_write and request.path.endswith("/revisions") and not made:
            target.delete("Service", namespace, "app")
            made.append(target.apply_template(namespace, "app", template("dev.local/theirs:1")))

    move.link.after = make_again
    result = move.fail()

    assert "its Service was deleted" in result["msg"]
    found = target.snapshot(namespace, "app")
    assert found.service["spec"] == made[0]["spec"]
    assert "ownerReferences" not in found.configuration["metadata"]
    move.run()
    assert judge.faults(source.snapshot(namespace, "app"), target.snapshot(namespace, "app")) == {}
