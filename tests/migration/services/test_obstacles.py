# SPDX-License-Identifier: GPL-3.0-or-later
"""What would fail halfway is refused before the first write, and what would work is not refused."""

import json

import pytest

from tests.cluster.api import ApiError, until
from tests.support import histories, modules, tools
from tests.support.knative import KNATIVE, LATEST, manifest, template, to
from tests.support.move import outcomes, thing
from tests.support.policy import policy


def test_a_tag_that_makes_too_long_a_host_name_is_refused(source, target, namespace, move):
    source.deploy(namespace, "app", "dev.local/app:1", traffic=[to(LATEST, 100, "release-candidate")])

    message = move.refused(name_map={"app": "a" * 50})

    assert f"release-candidate-{'a' * 50}" in message
    assert outcomes(move.run(name_map={"app": "a" * 45})) == {"a" * 45: "created"}


@pytest.mark.parametrize("check_mode", [True, False])
def test_annotations_just_under_the_limit_are_refused(source, namespace, move, check_mode):
    source.deploy(namespace, "app", "dev.local/app:1", metadata={"annotations": {"notes": "x" * (256 * 1024 - 900)}})

    assert "the largest, notes" in move.refused(check_mode=check_mode)
    move.run(patches=[{"merge": {"metadata": {"annotations": {"notes": None}}}}])


def test_all_that_velero_left_is_named_with_the_command_that_removes_it(source, target, namespace, move):
    source.deploy(namespace, "app", "dev.local/app:1")
    target.ensure_namespace(namespace)
    pod = {"metadata": {"labels": {"app": "x"}}, "spec": {"containers": [{"name": "app", "image": "dev.local/app"}]}}
    spec = {"replicas": 0, "selector": {"matchLabels": {"app": "x"}}, "template": pod}
    deployment = thing("Deployment", "app-00001-deployment", {"labels": {KNATIVE + "revision": "app-00001"}}, spec=spec)
    target.create(deployment | {"apiVersion": "apps/v1"}, namespace)
    external = {"type": "ExternalName", "externalName": "gateway.example"}
    address = thing("Service", "app", {"labels": {KNATIVE + "route": "app"}}, spec=external)
    target.create(address | {"apiVersion": "v1"}, namespace)

    message = move.refused(check_mode=True)

    assert "Deployment app-00001-deployment, Service app" in message
    assert move.refused() == message
    tools.kubectl(target, namespace, *message.split("`")[1].split()[1:])
    assert outcomes(move.run()) == {"app": "created"}


def test_traffic_to_a_revision_of_another_service_at_the_target_is_named(target, namespace, move):
    target.ensure_namespace(namespace)
    target.deploy(namespace, "till", "dev.local/till:1", "till-v1")
    spec = {"template": template("dev.local/front:1"), "traffic": [to("till-v1", 100)]}
    file = move.folder / "front.json"
    file.write_text(json.dumps(manifest("Service", "front", spec, namespace=namespace)))

    result = modules.attempt("kn_import", check_mode=True, **move.options(src=file))

    assert "since release 1.21" in (result.get("msg", "") + str(result["warnings"])).lower()


@pytest.fixture
def resync(source, namespace, move):
    histories.deploys(source, namespace, "app", "app", "app")
    move.run()
    for version in (3, 4):
        source.deploy(namespace, "app", f"dev.local/app:{version}")


def test_a_policy_on_names_does_not_refuse_a_resync(target, namespace, move, resync):
    probe = manifest("Service", "probe", {"template": template("dev.local/app:1")})

    with policy(target, namespace, "object.metadata.name == 'app'", probe, resources=["services", "configurations"]):
        assert outcomes(move.run()) == {"app": "updated"}


def test_a_full_quota_on_services_does_not_refuse_a_resync(target, namespace, move, resync):
    counts = {f"count/{kind}.serving.knative.dev": "1" for kind in ("services", "configurations")}
    target.create(thing("ResourceQuota", "objects", spec={"hard": counts}), namespace)
    target.patch("ResourceQuota", namespace, "objects/status", {"status": {"hard": counts, "used": counts}})

    def is_full():
        try:
            target.create(
                manifest("Service", "probe", {"template": template("dev.local/app:1")}), namespace, dryRun="All"
            )
        except ApiError as error:
            return "exceeded quota" in str(error)
        return False

    until(is_full, "the quota to take effect")

    assert outcomes(move.run()) == {"app": "updated"}
