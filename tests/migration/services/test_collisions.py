# SPDX-License-Identifier: GPL-3.0-or-later
"""A name that is taken at the target."""

import pytest

from tests.support import histories, judge, modules
from tests.support.knative import LATEST, image_of, manifest, ready, template, to
from tests.support.move import outcomes


@pytest.fixture
def diverged(source, target, namespace):
    """app-00002 is other code on each side. The Service "other" has no trouble."""
    target.ensure_namespace(namespace)
    histories.deploys(target, namespace, "app", "app", "hotfix")
    histories.generated_split(source, namespace, "app")
    source.deploy(namespace, "other", "dev.local/app:1")


def test_fail_stops_the_whole_run_and_skip_only_that_service(target, namespace, diverged, move):
    message = move.refused()
    before = target.snapshot(namespace, "app")

    result = move.run(on_conflict="skip")

    assert (
        "app-00002 exists on the target with another image (dev.local/hotfix:2, the source has dev.local/app:2)"
        in message
    )
    assert 'Set on_conflict to "rename"' in message
    assert outcomes(result) == {"app": "skipped", "other": "created"}
    assert target.get("Service", namespace, "app")["spec"] == before.service["spec"]


def test_rename_takes_the_next_free_name_and_a_second_run_finds_it(target, namespace, diverged, move):
    result = move.run(on_conflict="rename", names=["app"])

    found = target.snapshot(namespace, "app")
    assert result["services"][0]["renamed"] == {"app-00002": "app-00004"}
    assert move.recorder.splits("app")[-2:] == [[("app-00002", 100, "")], found.split]
    assert found.split == [("app-00001", 50, ""), ("app-00004", 50, "")]
    assert {name: image_of(revision) for name, revision in found.revisions.items()} == {
        "app-00001": "dev.local/app:1",
        "app-00002": "dev.local/hotfix:2",
        "app-00003": "dev.local/app:3",
        "app-00004": "dev.local/app:2",
    }
    assert move.assert_settled(names=["app"])["services"][0]["renamed"] == {"app-00002": "app-00004"}
    assert judge.deploy_fault(target, namespace, "app", 3) is None


def test_a_named_template_is_renamed_with_its_revision(source, target, namespace, move):
    target.ensure_namespace(namespace)
    target.deploy(namespace, "app", "dev.local/hotfix:1", "app-v1")
    source.deploy(namespace, "app", "dev.local/app:1", "app-v1")

    move.run(on_conflict="rename")

    found = target.snapshot(namespace, "app")
    assert (found.split, image_of(found.revisions["app-v2"])) == ([("app-v2", 100, "")], "dev.local/app:1")
    assert ready(found.service)
    move.assert_settled(on_conflict="rename")


def test_a_name_that_another_configuration_has_is_never_touched(source, target, namespace, move):
    target.ensure_namespace(namespace)
    target.deploy(namespace, "app-blue", "dev.local/app:1", "app-blue-1")
    source.deploy(namespace, "app", "dev.local/app:1", "app-blue-1")

    assert "belongs to another Configuration, app-blue" in move.refused()
    move.run(on_conflict="rename")

    assert target.snapshot(namespace, "app").split == [("app-blue-2", 100, "")]
    assert [request for request in move.link.writes if request.path.endswith("/app-blue-1")] == []


@pytest.mark.parametrize("kind", ["Configuration", "Route"])
def test_a_stranger_of_the_services_name_is_a_conflict(source, target, namespace, move, kind):
    source.deploy(namespace, "app", "dev.local/app:1")
    target.ensure_namespace(namespace)
    spec = (
        {"template": template("dev.local/theirs:1")} if kind == "Configuration" else {"traffic": [to("theirs-1", 100)]}
    )
    target.create(manifest(kind, "app", spec), namespace)

    for policy in ("fail", "rename"):
        assert f"{kind} app exists at the target" in move.refused(on_conflict=policy)
    assert outcomes(move.assert_settled(on_conflict="skip")) == {"app": "skipped"}


@pytest.mark.parametrize(
    ("marks", "manager"),
    [
        ({"annotations": {"argocd.argoproj.io/tracking-id": "shop:serving.knative.dev/Service:shop/app"}}, "Argo CD"),
        ({"labels": {"kustomize.toolkit.fluxcd.io/name": "shop"}}, "Flux"),
    ],
)
def test_a_service_that_gitops_manages_is_a_conflict_once_it_differs(source, target, namespace, move, marks, manager):
    source.deploy(namespace, "app", "dev.local/app:1")
    move.run()
    target.patch("Service", namespace, "app", {"metadata": marks})
    move.assert_settled()
    source.deploy(namespace, "app", "dev.local/app:2")

    assert f"{manager} manages the Service" in move.refused()


def test_failing_over_deploying_and_failing_back_is_no_collision(source, target, namespace, registry, move):
    histories.moved_tag(registry)(source, namespace, "app")
    move.run()
    registry.push(f"{namespace}/app:next", "made during the outage")
    split = [to("app-00002", 40), to(LATEST, 60)]
    target.deploy(namespace, "app", registry.image(f"{namespace}/app:next"), traffic=split)
    back = {"kubeconfig": source.kubeconfig, "source": {"kubeconfig": target.kubeconfig}, "namespaces": [namespace]}

    result = modules.succeed("kn_import", verify=True, **back)

    assert (result["services"][0]["outcome"], result["services"][0]["renamed"]) == ("updated", {})
    assert not modules.succeed("kn_import", **back)["changed"]
    move.assert_only_noted()
    judge.assert_restored(target, source, namespace, "app", others=["app-00001"])
