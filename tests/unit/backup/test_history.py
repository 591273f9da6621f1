# SPDX-License-Identifier: GPL-3.0-or-later
"""Which Revision is which, from all of a Service's objects or from a few."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup import history
from ansible_collections.knops.knative.plugins.module_utils._core import names

from tests.fixtures.objects import KNATIVE, bundle_of, deployed, pod, revision, service, to


def facts(*objects):
    (workload,) = bundle_of(*objects).workloads
    return {r.name: r.generation for r in workload.revisions}, workload.latest_created, workload.latest_ready


def test_a_long_name_is_shortened_as_knative_does_it():
    assert names.generated_name("a" * 57, 7) == "a" * 57 + "-00007"
    assert names.generated_name("a" * 63, 7) == "a" * 25 + "b06521f39153d618550606be297466d5-00007"
    assert history.number_in(names.generated_name("a" * 63, 123456), "a" * 63) == 123456


@pytest.mark.parametrize("name", ["cart-7", "cart-v00007", "cart-x-00007", "cart-000007", "other-00007"])
def test_a_name_that_knative_did_not_generate_has_no_number(name):
    assert history.number_in(name, "cart") == 0


def test_a_broken_newest_revision_leaves_the_one_before_serving():
    objects = deployed()
    objects[1]["status"]["latestReadyRevisionName"] = "cart-00002"
    objects[-1]["status"]["conditions"][0]["status"] = "False"
    (cart,) = bundle_of(objects).workloads
    assert (cart.latest_created, [r.ready for r in cart.revisions]) == ("cart-00003", [True, True, False])
    assert cart.traffic[1] == {"revision": "cart-00002", "percent": 30, "tag": None}


def test_where_no_revision_was_ever_ready_none_is_the_latest_ready():
    objects = deployed(generations=(1,))
    for obj in objects[:2]:
        del obj["status"]["latestReadyRevisionName"]
    objects[-1]["status"]["conditions"][0]["status"] = "False"
    assert facts(objects) == ({"cart-00001": 1}, "cart-00001", None)


def test_the_status_of_a_service_alone_names_its_revision():
    assert facts(deployed(generations=(12,))[0]) == ({"cart-00012": 12}, "cart-00012", "cart-00012")


def test_a_latest_ready_revision_that_the_file_lacks_is_reported():
    head = deployed(generations=(12,))[0]
    head["status"]["latestReadyRevisionName"] = "cart-00011"
    assert "the latest ready Revision was cart-00011, which is not in the file" in bundle_of(head).warnings[0]


def test_a_deploy_that_the_configuration_has_not_seen_is_a_new_revision():
    objects = deployed(generations=(1, 2))
    objects[0]["spec"]["template"]["spec"] = pod(9)
    objects[0]["metadata"]["generation"] += 1
    assert facts(objects) == ({"cart-00001": 1, "cart-00002": 2, "cart-00003": 3}, "cart-00003", "cart-00002")


def test_a_deploy_whose_revision_is_not_made_yet_gets_the_counter():
    objects = deployed(generations=(1, 2, 7))[:-1]
    objects[1]["status"] |= {"observedGeneration": 2, "latestReadyRevisionName": "cart-00002"}
    assert facts(objects) == ({"cart-00001": 1, "cart-00002": 2, "cart-00007": 7}, "cart-00007", "cart-00002")


def test_the_revision_of_a_restored_service_is_found_by_its_label_and_not_by_its_name():
    objects = deployed(generations=(1,))
    objects[1]["metadata"]["generation"] = objects[1]["status"]["observedGeneration"] = 2
    objects[-1]["metadata"]["labels"][KNATIVE + "configurationGeneration"] = "2"
    assert facts(objects) == ({"cart-00001": 2}, "cart-00001", "cart-00001")


def test_a_guessed_name_is_never_one_that_traffic_means_for_an_older_revision():
    assert facts(service(traffic=[to("cart-00004", 100)]))[0] == {"cart-00005": 5}


def test_equal_generation_labels_are_parted_with_the_templates_revision_last():
    objects = [revision(name, generation=1) for name in ("cart-a", "cart-b")]
    assert facts(service(template={"name": "cart-a"}), objects)[0] == {"cart-b": 1, "cart-a": 2}


def test_without_labels_age_counts_before_the_name():
    young, old = revision("cart-a"), revision("cart-b")
    young["metadata"]["creationTimestamp"], old["metadata"]["creationTimestamp"] = "2026-02-01", "2026-01-01"
    assert facts(service(template={"name": "cart-a"}), young, old)[0] == {"cart-b": 1, "cart-a": 2}


SCALE = {"annotations": {"autoscaling.knative.dev/min-scale": "1"}}


@pytest.mark.parametrize(
    ("on_template", "on_revision", "expected"),
    [
        (SCALE, SCALE, "cart-00004"),
        ({}, {"annotations": {KNATIVE + "no-gc": "true"}}, "cart-00004"),
        ({"annotations": {"client.knative.dev/updateTimestamp": "now"}}, {}, "cart-00004"),
        (SCALE, {}, "cart-00005"),
        ({}, SCALE, "cart-00005"),
        ({"labels": {"mesh": "on"}}, {}, "cart-00005"),
        ({"annotations": {"mesh": "on"}}, {}, "cart-00005"),
    ],
)
def test_the_newest_revision_is_the_templates_only_if_it_could_be_made_from_it(on_template, on_revision, expected):
    newest = revision("cart-00004")
    newest["metadata"] |= on_revision
    assert facts(service(template=on_template), newest)[1] == expected
