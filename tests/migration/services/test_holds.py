# SPDX-License-Identifier: GPL-3.0-or-later
"""Every hold can be ended."""

import pytest

from tests.support import faults, judge, modules
from tests.support.knative import LATEST, manifest, ready, side_by_side, template, to
from tests.support.move import outcomes
from tests.support.policy import policy

BROKEN = {"image_map": {"dev.local/new": "dev.local/broken"}}


@pytest.fixture
def moved_on(source, namespace, move):
    source.deploy(namespace, "app", "dev.local/app:1")
    move.run()
    source.deploy(namespace, "app", "dev.local/new:2")
    move.link.reset()


def kill(move, after, **options):
    move.link.cut_from(after + 1, faults.FORBIDDEN)
    move.fail(**options)
    move.link.reset()


def assert_free(target, namespace, image, name="app"):
    target.wait("Service", namespace, name, lambda service: ready(service, "RoutesReady"))
    target.settle(namespace, name)
    found = target.snapshot(namespace, name)
    assert "knops.knative/hold" not in str(
        [obj["metadata"]["annotations"] for obj in (found.service, found.configuration)]
    )
    assert judge.state_faults(found, [(image, 100)]) == []
    assert judge.deploy_fault(target, namespace, name, 1) is None


def test_a_hold_ends_although_argo_cd_began_to_track_the_service(target, namespace, move, moved_on):
    kill(move, 3)
    target.patch("Service", namespace, "app", {"metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "shop"}}})

    assert any("Argo CD began to manage it" in text for text in move.run()["warnings"])
    assert_free(target, namespace, "dev.local/new:2")


def test_a_hold_whose_source_is_gone_is_named_and_can_be_released(source, target, namespace, move, moved_on):
    kill(move, 3)
    source.delete("Service", namespace, "app")
    source.wait_gone("Configuration", namespace, "app")
    release = {"kubeconfig": move.link.kubeconfig, "namespaces": [namespace], "release_holds": True}

    assert any("is held by an import" in text and "release_holds" in text for text in move.run()["warnings"])
    assert (modules.succeed("kn_import", check_mode=True, **release)["changed"], move.link.writes) == (True, [])
    for selection in ({"names": [f"{namespace}/app"]}, {"all_namespaces": True, "names": [f"{namespace}/*"]}):
        options = release | {"namespaces": None, "check_mode": True, **selection}
        assert outcomes(modules.succeed("kn_import", **options)) == {"app": "updated"}
    assert outcomes(modules.succeed("kn_import", **release)) == {"app": "updated"}

    assert not modules.succeed("kn_import", **release)["changed"]
    assert_free(target, namespace, "dev.local/app:1")


@pytest.mark.parametrize("is_new", [True, False])
def test_a_hold_can_be_released_after_any_write(source, target, namespace, proxy, move, is_new):
    source.deploy(namespace, "app", "dev.local/app:1")
    older = move.backup()
    for version in (2, 3):
        # With other traffic, the Route is pinned in any cluster, and so serves the old code until the hold ends.
        source.deploy(namespace, "app", f"dev.local/app:{version}", traffic=[to(LATEST, 100, "new")])
    newer = move.backup()
    target.ensure_namespace(namespace)

    def attempt(cut):
        name, link = f"cut{cut}", proxy(target)
        options = {"kubeconfig": link.kubeconfig, "name_map": {"app": name}}
        if not is_new:
            move.run(src=older, **options)
            link.reset()
        link.cut_from(cut + 1, faults.FORBIDDEN)
        modules.attempt("kn_import", src=newer, **options)
        mine = {"kubeconfig": target.kubeconfig, "namespaces": [namespace], "names": [name]}
        was_held = modules.succeed("kn_import", release_holds=True, **mine)["changed"]
        if target.get("Service", namespace, name):
            assert_free(target, namespace, "dev.local/app:1" if was_held and not is_new else "dev.local/app:3", name)
        else:
            assert target.get("Configuration", namespace, name) is None
        return was_held

    assert sum(side_by_side(attempt, range(1, 9))) >= 5


def test_a_hold_ends_although_the_old_state_was_too_large_to_note(source, target, namespace, move):
    large = {"env": [{"name": "TABLE", "value": "x" * 270_000}]}
    source.deploy(namespace, "app", "dev.local/app:1", container=large)
    move.run()
    source.deploy(namespace, "app", "dev.local/new:2")
    move.link.reset()
    kill(move, 3, **BROKEN)

    assert "It keeps the new template" in move.fail(**BROKEN)["msg"]
    assert_free(target, namespace, "dev.local/app:1")


def test_a_hold_ends_although_a_policy_forbids_the_old_template(target, namespace, move, moved_on):
    probe = manifest("Service", "probe", {"template": template("dev.local/app:1")})
    rule = "object.spec.template.spec.containers[0].image != 'dev.local/app:1'"

    with policy(target, namespace, rule, probe, resources=["services"]):
        message = move.fail(**BROKEN)["msg"]

        assert "refuses its old template" in message
        assert_free(target, namespace, "dev.local/app:1")


def test_a_needed_revision_that_is_deleted_in_mid_hold_is_made_again(source, target, namespace, move):
    source.deploy(namespace, "app", "dev.local/app:1")
    source.deploy(namespace, "app", "dev.local/slow:2", traffic=[to("app-00001", 50), to(LATEST, 50)])
    deleted = []

    def delete(request):
        if request.is_write and request.path.endswith("/revisions") and b"slow" in request.body and not deleted:
            deleted.append(target.delete("Revision", namespace, "app-00001"))

    move.link.after = delete
    result = move.run(wait_timeout=86400)

    assert any("app-00001 was deleted" in text for text in result["warnings"])
    move.assert_restored()
