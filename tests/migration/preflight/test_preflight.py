# SPDX-License-Identifier: GPL-3.0-or-later
"""What can be known before the first write is known then."""

import pytest

from tests.support import histories, modules
from tests.support.knative import manifest, side_by_side, template
from tests.support.move import outcomes
from tests.support.policy import policy

ON_SSD = {"nodeSelector": {"disk": "ssd"}}
INITIAL_SCALE = "autoscaling.knative.dev/initial-scale"


@pytest.mark.parametrize("namespace_exists", [True, False])
def test_a_pod_feature_that_is_off_stops_only_its_service(source, target, namespace, move, namespace_exists):
    source.deploy(namespace, "picky", "dev.local/app:1", pod=ON_SSD)
    source.deploy(namespace, "app", "dev.local/app:1")
    if namespace_exists:
        target.ensure_namespace(namespace)

    result = move.fail()

    assert outcomes(result) == {"app": "created", "picky": "failed"}
    assert "kubernetes.podspec-nodeselector" in result["msg"]
    assert "config-features" in result["msg"]
    assert target.get("Configuration", namespace, "picky") is None


def test_all_findings_come_in_one_message_and_max_failures_stops_the_rest(source, target, namespace, move):
    side_by_side(lambda name: source.deploy(namespace, name, "dev.local/app:1", pod=ON_SSD), ["one", "two"])
    source.deploy(namespace, "app", "dev.local/app:1")
    target.ensure_namespace(namespace)

    message = move.refused(max_failures=2)

    assert [f"{namespace}/{name}:" in message for name in ("one", "two", "app")] == [True, True, False]


def test_a_policy_against_the_parked_template_is_named_before_any_write(source, target, namespace, move):
    histories.three_deploys(source, namespace, "app")
    target.ensure_namespace(namespace)
    probe = manifest("Configuration", "probe", {"template": template("dev.local/app", labels={"any": "label"})})

    with policy(target, namespace, "!has(object.spec.template.metadata.labels)", probe):
        message = move.refused()

    assert "house rule" in message
    assert "knops.knative/parked" in message


def test_a_missing_namespace_is_refused_unless_it_may_be_created(source, target, namespace, move):
    source.deploy(namespace, "app", "dev.local/app:1")
    source.patch("Namespace", None, namespace, {"metadata": {"labels": {"istio-injection": "enabled"}}})

    assert "create_namespace" in move.refused(create_namespace=False)
    move.run()

    assert target.get("Namespace", None, namespace)["metadata"]["labels"]["istio-injection"] == "enabled"


def test_the_servers_warnings_are_passed_on_once(source, namespace, move):
    deprecated = {histories.QUEUE + "resource-percentage": "20"}
    side_by_side(lambda name: histories.deploys(source, namespace, name, "app", "app", annotations=deprecated), "ab")

    warnings = [text for text in move.run()["warnings"] if text.startswith("The target warns")]

    assert any("deprecated" in text for text in warnings)
    assert len(warnings) == len(set(warnings))


def test_start_pods_false_is_refused_where_the_target_cannot_do_it(source, target, namespace, move):
    histories.three_deploys(source, namespace, "app")
    target.ensure_namespace(namespace)

    assert "allow-zero-initial-scale" in move.refused(start_pods=False)


def test_start_pods_false_starts_none_and_later_deploys_do(source, new_namespace, namespace, proxy):
    # Of the two clusters, only the source allows an initial scale of zero.
    histories.generated_split(source, namespace, "app")
    source.deploy(namespace, "eager", "dev.local/app:1", annotations={"autoscaling.knative.dev/min-scale": "2"})
    into, link = new_namespace(), proxy(source)
    options = {"source": {"kubeconfig": source.kubeconfig}, "namespaces": [namespace], "namespace_map": {"*": into}}

    result = modules.succeed("kn_import", kubeconfig=link.kubeconfig, start_pods=False, verify=True, **options)

    scales = {r["metadata"]["name"]: r["metadata"]["annotations"][INITIAL_SCALE] for r in source.list("Revision", into)}
    assert scales == dict.fromkeys(["app-00001", "app-00002", "app-00003", "eager-00001"], "0")
    assert f"{into}/eager: eager-00001 starts pods anyway, by its min-scale." in result["warnings"]
    link.reset()
    modules.succeed("kn_import", kubeconfig=link.kubeconfig, **options)
    assert link.writes == []
    change = [{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "dev.local/app:4"}]
    source.patch("Service", into, "app", change)
    assert INITIAL_SCALE not in source.wait("Revision", into, "app-00004")["metadata"]["annotations"]
    assert INITIAL_SCALE not in str(modules.succeed("kn_export", kubeconfig=source.kubeconfig, namespaces=[into]))
