# SPDX-License-Identifier: GPL-3.0-or-later
"""A backend runs before its Service does, and running pods get a changed setting without losing a request."""

from tests.cluster.api import until
from tests.support.move import thing

SETTINGS = {"envFrom": [{"configMapRef": {"name": "settings"}}]}


def test_a_backend_is_available_before_its_service_is_written(source, target, namespace, image, target_ingress, move):
    labels = {"app": "store"}
    pod = {
        "metadata": {"labels": labels},
        "spec": {"containers": [{"name": "app", "image": image, "env": [{"name": "PORT", "value": "8080"}]}]},
    }
    source.create(thing("Deployment", "store", spec={"selector": {"matchLabels": labels}, "template": pod}), namespace)
    ports = [{"port": 80, "targetPort": 8080}]
    source.create(
        thing("v1/Service", "store", spec={"selector": labels, "ports": ports}) | {"kind": "Service"}, namespace
    )
    source.deploy(namespace, "app", image, container={"env": [{"name": "STORE", "value": "http://store"}]})
    available = []

    def note(request):
        if request.is_write and "serving.knative.dev" in request.path:
            available.append(target.get("Deployment", namespace, "store")["status"].get("availableReplicas"))

    move.link.before = note
    result = move.run(include_kinds=["Deployment", "Service"])

    assert set(available) == {1}
    assert {entry["kind"] for entry in result["objects"]} - {"Namespace"} == {"Deployment", "Service"}
    assert target_ingress.get(namespace, "app").env["STORE"] == "http://store"
    move.assert_settled(include_kinds=["Deployment", "Service"])


def test_restart_pods_brings_a_changed_setting_and_loses_no_request(source, namespace, image, target_ingress, move):
    source.create(thing("ConfigMap", "settings", data={"MODE": "a"}), namespace)
    source.deploy(namespace, "app", image, container=SETTINGS, annotations={"autoscaling.knative.dev/min-scale": "1"})
    move.run()
    source.patch("ConfigMap", namespace, "settings", {"data": {"MODE": "b"}})

    assert any("The running pods of" in text for text in move.run()["warnings"])
    assert target_ingress.get(namespace, "app").env["MODE"] == "a"

    source.patch("ConfigMap", namespace, "settings", {"data": {"MODE": "c"}})
    with target_ingress.load(namespace, "app") as load:
        result = move.run(restart_pods=True)
        until(lambda: target_ingress.get(namespace, "app").env["MODE"] == "c", "the new setting")

    assert not [text for text in result["warnings"] if "old settings" in text or "running pods" in text]
    assert (load.lost, set(load.revisions)) == ([], {"app-00001"})
