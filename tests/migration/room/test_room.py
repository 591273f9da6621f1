# SPDX-License-Identifier: GPL-3.0-or-later
"""A full quota, and a pod that says why it does not run. tests/pods has the same with real pods."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from ansible_collections.knops.knative.plugins.module_utils._restore.services.apply import ready

from tests.cluster.api import ApiError, until
from tests.migration.services.test_readiness import FOR_EVER, NoNode, canary
from tests.support import histories
from tests.support.knative import KNATIVE, manifest, template, to
from tests.support.move import outcomes, thing


@pytest.fixture
def set_quota(target, namespace):
    """set_quota(used, hard) for the target's pods. The API server enforces it, also on a Service's dry run."""
    target.ensure_namespace(namespace)
    target.create(thing("ResourceQuota", "small", spec={"hard": {"pods": "2"}}), namespace)

    def change(used, hard):
        target.patch("ResourceQuota", namespace, "small", {"spec": {"hard": {"pods": hard}}})
        status = {"hard": {"pods": hard}, "used": {"pods": used}}
        target.patch("ResourceQuota", namespace, "small/status", {"status": status})

    return change


def test_a_service_waits_for_room_before_its_first_write(source, namespace, move, set_quota):
    histories.one_deploy(source, namespace, "app")
    progress = move.folder / "progress"
    progress.touch()
    set_quota("2", "2")

    assert "no room for its pods for 1 s (the quota small" in move.refused(wait_timeout=1)
    with ThreadPoolExecutor() as pool:
        run = pool.submit(move.run, progress_file=progress)
        until(lambda: "waiting for room" in progress.read_text(), "the progress to say so")
        assert move.link.writes == []
        set_quota("1", "2")

    assert (outcomes(run.result()), run.result()["unchecked"]) == ({"app": "created"}, [])


def test_check_mode_names_the_dry_run_that_a_full_quota_refuses(source, target, namespace, move, set_quota):
    histories.one_deploy(source, namespace, "app")
    set_quota("2", "2")
    probe = manifest("Service", "probe", {"template": template("dev.local/app:1")})
    try:
        target.create(probe, namespace, dryRun="All")
    except ApiError:
        assert "the quota has no room" in move.run(check_mode=True)["unchecked"][0]
    else:
        assert move.run(check_mode=True)["unchecked"] == []


def test_a_pod_that_the_quota_can_never_take_fails_at_once(source, namespace, move, set_quota):
    histories.one_deploy(source, namespace, "app")
    set_quota("0", "0")

    # The first is from Knative's dry run, and the second from us where that tries no pod, as in release 1.14.
    assert re.search("exceeded quota: small|more than the whole quota small", move.refused(wait_timeout=FOR_EVER))


def test_a_revision_without_traffic_starts_no_pod_where_the_target_allows(
    source, new_namespace, namespace, proxy, move
):
    old, served = (source.deploy(namespace, "app", f"dev.local/app:{number}") for number in (1, 2))
    newest = source.deploy(namespace, "app", "dev.local/app:3", traffic=[to(served, 100)])
    broken = source.deploy(namespace, "app", "dev.local/broken:4")
    # Of the two clusters, only the source allows an initial scale of zero.
    move.link, into = proxy(source), new_namespace()
    options = {"namespace_map": {namespace: into}, "revisions": "all"}

    move.run(**options)

    restored = source.snapshot(into, "app")
    annotations = {name: revision["metadata"]["annotations"] for name, revision in restored.revisions.items()}
    scales = {name: own.get("autoscaling.knative.dev/initial-scale") for name, own in annotations.items()}
    assert scales == {old: "0", served: None, newest: "0", broken: None}
    assert restored.configuration["status"]["latestReadyRevisionName"] == newest
    move.assert_settled(**options)

    source.set_traffic(namespace, "app", to(newest, 100))
    assert [text for text in move.run(**options)["warnings"] if f"{newest} gets traffic now" in text]


def test_an_image_that_does_not_exist_ends_the_wait_with_the_pods_reason(monkeypatch, source, target, namespace, move):
    monkeypatch.setattr(ready, "NO_IMAGE_SECONDS", 3)
    canary(source, namespace, "app", "dev.local/slow:1")
    # An older kubelet names the cause only while it pulls.
    states = [{"reason": "ImagePullBackOff"}, {"reason": "ErrImagePull", "message": "manifest unknown"}]

    def list_pods(request):
        if not request.path.endswith("/pods"):
            return None
        revision = target.get("Revision", namespace, "app-00001")
        status = {"image": "new.example/app", "state": {"waiting": states.pop() if states[1:] else states[0]}}
        labels = {KNATIVE + "revisionUID": revision["metadata"]["uid"]}
        pod = {"metadata": {"labels": labels}, "status": {"containerStatuses": [status]}}
        return 200, {}, json.dumps({"items": [pod]}).encode()

    move.link.instead = list_pods
    with NoNode(move.link, target, namespace, "app-00001"):
        message = move.fail(wait_timeout=FOR_EVER)["msg"]

    assert "(its pod cannot pull new.example/app: ErrImagePull: manifest unknown)" in message
    assert move.recorder.splits("app") == []


@pytest.mark.parametrize(("resource", "needed"), [("services", 6), ("count/deployments.apps", 2)])
def test_a_quota_on_what_knative_makes_is_checked_before_the_first_write(source, target, move, resource, needed):
    """Two Revisions, and a Route with one tag."""
    namespace = move.namespace
    old = source.deploy(namespace, "app", "dev.local/app:1")
    source.deploy(namespace, "app", "dev.local/app:2", traffic=[to(old, 50, "old"), to("app-00002", 50)])
    target.ensure_namespace(namespace)
    target.create(thing("ResourceQuota", "few", spec={"hard": {resource: str(needed - 1)}}), namespace)

    assert f"needs {needed} more {resource.removeprefix('count/')}, and the quota few" in move.refused()

    target.patch("ResourceQuota", namespace, "few", {"spec": {"hard": {resource: str(needed)}}})
    assert outcomes(move.run(check_mode=True, verify=False)) == {"app": "created"}
