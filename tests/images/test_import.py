"""The options images, insecure_registries and overwrite_tags, as users give them to an import."""

import pytest

from tests.fixtures.images import pull_secret
from tests.images import registries
from tests.support import modules, playbook
from tests.support.knative import LATEST, image_of, ready, to


@pytest.fixture
def options(source, target, namespace, old, new):
    return {
        "source": {"kubeconfig": source.kubeconfig},
        "kubeconfig": target.kubeconfig,
        "namespaces": [namespace],
        "image_map": {old.address: new.address},
        "insecure_registries": [old.address, new.address],
    }


@pytest.fixture
def deploy(source, namespace, old, app):
    """Deploy by digest: the stand-in for Knative has no login with which to resolve a tag."""

    def deploy(name, content, **details):
        digest = old.push(f"{app}:{content}", content, platforms=("amd64", "arm64"))
        source.deploy(namespace, name, f"{old.address}/{app}@{digest}", **details)
        return digest

    return deploy


def images_in(result):
    return {entry["name"]: entry["outcome"] for entry in result["objects"] if entry["kind"] == "ContainerImage"}


def test_check_refuses_then_copy_previews_copies_and_settles(target, namespace, options, deploy, new, app):
    digests = [deploy("cart", "one"), deploy("cart", "two", traffic=[to("cart-00001", 50), to(LATEST, 50)])]
    expected = {f"{new.address}/{app}@{digest}": "created" for digest in digests}
    writes = new.writes()

    refused = modules.fail("kn_import", **options, images="check")
    preview = modules.succeed("kn_import", **options, images="copy", check_mode=True, diff=True)

    assert all(f"The image {image} does not exist" in refused["msg"] for image in expected)
    assert (refused["changed"], preview["changed"], images_in(preview)) == (False, True, expected)
    assert all(image in preview["diff"]["prepared"] for image in expected)
    assert (new.writes(), target.get("Namespace", None, namespace)) == (writes, None)

    assert images_in(modules.succeed("kn_import", **options, images="copy", verify=True)) == expected

    assert {image_of(revision) for revision in target.snapshot(namespace, "cart").revisions.values()} == set(expected)
    assert new.pull(app, digests[0]) == {"amd64": "one", "arm64": "one"}
    for mode in ("copy", "check"):
        again = modules.succeed("kn_import", **options, images=mode)
        assert (again["changed"], images_in(again)) == (False, {})


def test_an_image_that_neither_registry_has_stops_only_its_service(
    source, target, namespace, options, deploy, old, app
):
    deploy("fine", "one")
    source.deploy(namespace, "lost", f"{old.address}/{app}@sha256:{'0' * 64}")

    preview = modules.fail("kn_import", **options, images="copy", check_mode=True)
    result = modules.fail("kn_import", **options, images="copy")

    for each in (preview, result):
        assert {entry["name"]: entry["outcome"] for entry in each["services"]} == {"fine": "created", "lost": "failed"}
        assert f"nor is it at {old.address}/{app}" in each["msg"]
    assert ready(target.get("Service", namespace, "fine"))
    assert target.get("Service", namespace, "lost") is None


def test_a_copy_that_fails_keeps_its_service_from_the_target(target, namespace, options, deploy, old, new, log_in):
    deploy("cart", "one")
    log_in(old)

    result = modules.fail("kn_import", **options, images="copy")

    assert f"skopeo login {new.address}" in result["msg"]
    assert (result["changed"], list(images_in(result).values())) == (False, ["failed"])
    assert target.get("Namespace", None, namespace) is None


def test_the_playbook_uses_each_sides_pull_secret_and_prints_neither(
    source, target, namespace, deploy, old, new, app, log_in, tmp_path
):
    """One comes along from the source. The other was made at the target."""
    log_in()
    source.create(pull_secret("old", old.login, namespace))
    target.ensure_namespace(namespace)
    target.create(pull_secret("new", new.login, namespace))
    digest = deploy("cart", "one", pod={"imagePullSecrets": [{"name": "old"}, {"name": "new"}]})

    output = playbook.succeed(
        "migrate.yml",
        "-vvv",
        "--diff",
        migrate_source_kubeconfig=source.kubeconfig,
        migrate_target_kubeconfig=target.kubeconfig,
        migrate_namespaces=namespace,
        migrate_include="all",
        migrate_image_map=f"{old.address}={new.address}",
        migrate_images="copy",
        migrate_insecure_registries=f"{old.address},{new.address}",
        migrate_report=tmp_path / "report.json",
    )

    report = (tmp_path / "report.json").read_text()
    assert new.digest(f"{app}@{digest}") == digest
    assert f"image 1 of 1 copied: {new.address}/{app}@{digest}" in output
    assert "ContainerImage" in report
    assert "has no entry" not in output
    assert [text for text in (old.auth, new.auth, old.password, new.password) if text in output + report] == []


def test_the_map_is_warned_about_without_skopeo(source, namespace, options, deploy, old, new, monkeypatch, tmp_path):
    source.create(pull_secret("old", old.login, namespace))
    deploy("cart", "one", pod={"imagePullSecrets": [{"name": "old"}]})
    source.deploy(namespace, "web", f"127.0.0.1:1/web@sha256:{'0' * 64}")
    monkeypatch.setenv("PATH", str(tmp_path))

    warnings = "\n".join(modules.succeed("kn_import", **options, include=["all"], check_mode=True)["warnings"])

    assert "image_map does not move 127.0.0.1:1/web" in warnings
    assert f"The pull secret {namespace}/old has no entry for {new.address}" in warnings
    assert "apt-get install skopeo" in modules.fail("kn_import", **options, images="check")["msg"]


def test_a_tag_works_for_the_next_deploy_and_moves_only_on_request(source, target, namespace, options, tmp_path):
    with registries.serve(tmp_path / "old") as old, registries.serve(tmp_path / "new") as new:
        options |= {"image_map": {old.address: new.address}, "insecure_registries": [old.address, new.address]}

        def release(content):
            digest = old.push("app:latest", content)
            source.deploy(namespace, "cart", f"{old.address}/app", labels={"release": content})
            return digest

        first = release("one")
        modules.succeed("kn_import", **options, images="copy")
        second = release("two")
        left = modules.succeed("kn_import", **options, images="copy")

        assert new.digest("app:latest") == first
        assert any(first in text and "Set overwrite_tags" in text for text in left["warnings"])

        moved = modules.succeed("kn_import", **options, images="copy", overwrite_tags=True)
        name = target.deploy(namespace, "cart", f"{new.address}/app", labels={"release": "next"})

    assert images_in(moved) == {f"{new.address}/app:latest": "updated"}
    (status,) = target.get("Revision", namespace, name)["status"]["containerStatuses"]
    assert status["imageDigest"] == f"{new.address}/app@{second}"
