# SPDX-License-Identifier: GPL-3.0-or-later
"""A target that is serving is brought up to date, or back, and its traffic moves in one step."""

import pytest

from tests.support import histories
from tests.support.knative import KNATIVE, LATEST, split, to
from tests.support.move import outcomes


def new_revisions(cluster, namespace):
    cluster.deploy(namespace, "app", "dev.local/app:4")
    cluster.deploy(namespace, "app", "dev.local/slow:5", traffic=[to("app-00004", 70), to(LATEST, 30, "next")])


def one_deploy(cluster, namespace):
    cluster.deploy(namespace, "app", "dev.local/slow:4")


def named_deploy(cluster, namespace):
    cluster.deploy(namespace, "app", "dev.local/app:4", "app-blue")


def broken_deploy(cluster, namespace):
    cluster.deploy(namespace, "app", "dev.local/app:4")
    cluster.deploy(namespace, "app", "dev.local/broken:5")


def traffic_to_an_older_revision(cluster, namespace):
    cluster.set_traffic(namespace, "app", to("app-00001", 25), to(LATEST, 75))


CHANGES = [new_revisions, one_deploy, named_deploy, broken_deploy, traffic_to_an_older_revision]


@pytest.mark.parametrize("change", CHANGES)
def test_the_source_has_moved_on(source, target, namespace, move, change):
    histories.three_deploys(source, namespace, "app")
    move.run()
    old = target.snapshot(namespace, "app")
    change(source, namespace)

    result = move.run()

    assert outcomes(result) == {"app": "updated"}
    move.assert_settled()
    assert [request for request in move.link.requests if request.method == "DELETE"] == []
    assert target.get("Service", namespace, "app")["metadata"]["uid"] == old.service["metadata"]["uid"]
    move.assert_restored(others=old.revisions, old_split=old.split, delete=True)


@pytest.mark.parametrize("history", [histories.three_deploys, histories.named_split, histories.broken_newest])
def test_an_older_backup_rolls_the_target_back(source, target, namespace, move, history):
    history(source, namespace, "app")
    backup, wanted = move.backup(), source.snapshot(namespace, "app")
    source.deploy(namespace, "app", "dev.local/app:4")
    source.deploy(namespace, "app", "dev.local/app:5", traffic=[to(LATEST, 100)])
    move.run(revisions="all")
    old = target.snapshot(namespace, "app")

    move.run(src=backup)

    move.assert_settled(src=backup)
    assert target.snapshot(namespace, "app").revisions.keys() == old.revisions.keys()
    move.assert_restored(expected=wanted, others=old.revisions, old_split=old.split, deploys=3)


@pytest.mark.parametrize("deploys", [False, True])
def test_what_others_added_stays_and_what_the_source_dropped_goes(source, target, namespace, move, deploys):
    ours = {"labels": {"team": "red", "gone": "soon"}, "annotations": {"note": "first"}}
    source.deploy(namespace, "app", "dev.local/app:1", metadata=ours)
    move.run()
    target.patch("Service", namespace, "app", {"metadata": {"labels": {"cost": "42"}, "annotations": {"pager": "7"}}})
    move.assert_settled()
    source.patch("Service", namespace, "app", {"metadata": {"labels": {"team": "blue", "gone": None}}})
    if deploys:
        source.deploy(namespace, "app", "dev.local/app:2")

    move.run()

    meta = target.get("Service", namespace, "app")["metadata"]
    assert meta["labels"] == {"team": "blue", "cost": "42", "knops.knative/origin": "default"}
    assert (meta["annotations"]["pager"], meta["annotations"]["note"]) == ("7", "first")
    move.assert_settled()


def test_a_split_in_mid_rollout_is_never_taken_for_the_final_one(source, target, namespace, move):
    slowly = {"annotations": {KNATIVE + "rollout-duration": "3000s"}}
    source.deploy(namespace, "app", "dev.local/app:1", metadata=slowly)
    move.run()
    source.apply_template(namespace, "app", {"spec": {"containers": [{"image": "dev.local/app:2"}]}})
    source.wait("Route", namespace, "app", lambda route: len(split(route)) == 2)

    result = move.run(wait_timeout=15)

    assert result["services"][0]["traffic"] == [{"revision": "app-00002", "percent": 100, "tag": None}]
    assert any("still rolling" in text for text in result["warnings"])
    assert [name for name, _, _ in target.snapshot(namespace, "app").split] == ["app-00001", "app-00002"]
    assert [("app-00002", 100, "")] not in move.recorder.splits("app")
    move.assert_settled(wait=False)


def test_a_new_private_tag_on_a_public_service_is_refused(source, namespace, move):
    histories.deploys(source, namespace, "app", "app", "app")
    move.run()
    source.set_traffic(namespace, "app", to(LATEST, 100), to("app-00001", 0, "admin"))
    source.make_private(namespace, "app", "admin")

    assert "its tag admin is private" in move.refused()


def test_a_tag_that_became_private_at_the_source_does_at_the_target(source, target, namespace, move):
    histories.tagged_old(source, namespace, "app")
    move.run()
    source.make_private(namespace, "app", "old")

    assert outcomes(move.run()) == {"app": "updated"}

    move.assert_settled()
    move.assert_restored(recorder=None, deploys=0)
