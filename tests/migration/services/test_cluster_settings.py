# SPDX-License-Identifier: GPL-3.0-or-later
"""Knative's settings differ between clusters and change over time. On real Knative, run these one at a time."""

import json

import pytest

from tests.cluster import settings
from tests.support import histories
from tests.support.knative import LATEST, VISIBILITY, to
from tests.support.move import outcomes

pytestmark = pytest.mark.xdist_group("cluster-settings")


def test_a_new_default_at_the_source_makes_no_revision_of_its_own(source, target, namespace, move):
    histories.deploys(source, namespace, "app", "app", "app")
    with settings.default_memory_request(source, namespace, "64Mi"):
        source.set_traffic(namespace, "app", to("app-00001", 10), to(LATEST, 90))
        expected = source.snapshot(namespace, "app")
        assert expected.service["spec"]["template"] != expected.configuration["spec"]["template"]

        move.run()
        move.assert_settled()

    move.assert_restored(expected=expected)


def test_a_new_default_at_the_target_makes_no_revision_of_its_own(source, target, namespace, move):
    histories.generated_split(source, namespace, "app")
    move.run()
    before = target.snapshot(namespace, "app")
    with settings.default_memory_request(target, namespace, "64Mi"):
        move.assert_settled()
        # Any write, as by a backup tool, adds the default to the Service alone.
        target.patch("Service", namespace, "app", [{"op": "add", "path": "/spec", "value": before.service["spec"]}])
        target.settle(namespace, "app")
        drifted = target.snapshot(namespace, "app")
        assert drifted.service["spec"]["template"] != drifted.configuration["spec"]["template"]
        if drifted.revisions.keys() == before.revisions.keys():
            move.assert_settled()

        source.set_traffic(namespace, "app", to("app-00001", 10), to(LATEST, 90))
        move.run()
        move.assert_settled()

        after = target.snapshot(namespace, "app")
    assert after.revisions.keys() == drifted.revisions.keys()
    assert after.split == [("app-00001", 10, ""), ("app-00003", 90, "")]


def is_private(service):
    return service.get("status", {}).get("url", "").endswith(".svc.cluster.local")


@pytest.fixture
def walled(source, namespace):
    """A Service that only the source's config-domain keeps private."""
    with settings.private_by_label(source, namespace, "wall", namespace):
        source.deploy(namespace, "app", "dev.local/app:1", metadata={"labels": {"wall": namespace}})
        source.patch("Service", namespace, "app", {"metadata": {"annotations": {"note": "look again"}}})
        source.wait("Service", namespace, "app", is_private)
        yield


def test_a_service_that_config_domain_kept_private_is_never_public(target, namespace, move, walled):
    result = move.run()

    assert [url for _, url in move.recorder.urls("app") if not url.endswith(".svc.cluster.local")] == []
    assert is_private(target.get("Service", namespace, "app"))
    move.assert_settled()

    (warning,) = [text for text in result["warnings"] if VISIBILITY in text]
    assert "no public domain" in warning
    patch = json.loads(warning[warning.index("{") :].removesuffix("."))
    assert outcomes(move.run(patches=[patch])) == {"app": "updated"}
    target.wait("Service", namespace, "app", lambda service: not is_private(service))
    move.assert_settled(patches=[patch])
    assert [found["field"] for found in move.differences()] == [f"metadata.labels[{VISIBILITY}]"]


def test_no_label_is_added_where_the_target_keeps_it_private_too(target, namespace, move, walled):
    target.ensure_namespace(namespace)
    with settings.private_by_label(target, namespace, "wall", namespace):
        target.deploy(namespace, "app", "dev.local/app:1", metadata={"labels": {"wall": namespace}})
        target.wait("Service", namespace, "app", is_private)

        assert outcomes(move.run()) == {"app": "updated"}
        assert VISIBILITY not in target.get("Service", namespace, "app")["metadata"]["labels"]
