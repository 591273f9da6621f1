"""What a restore relies on in Knative's controllers. The stand-in and real Knative must both pass."""

import pytest

from tests.cluster.api import SERVING, until
from tests.support.knative import KNATIVE, LATEST, condition, image_of, manifest, ready, split, template, to, urls
from tests.support.policy import deploy_held_up, routes_held_up
from tests.support.recorder import Recorder

PARKED = {"parked": "not a label value!"}


def owned_by(owner):
    meta = owner["metadata"]
    return [
        {"apiVersion": SERVING, "kind": owner["kind"], "name": meta["name"], "uid": meta["uid"], "controller": True}
    ]


def plant(cluster, namespace, name, generation, image, state="reserve"):
    """Create a Revision by hand under the Configuration "app"."""
    labels = {"configuration": "app", "service": "app", "configurationGeneration": generation, "routingState": state}
    revision = manifest(
        "Revision",
        name,
        template(image)["spec"],
        labels={KNATIVE + key: str(value) for key, value in labels.items()},
        ownerReferences=owned_by(cluster.get("Configuration", namespace, "app")),
    )
    cluster.create(revision, namespace)
    return cluster.wait("Revision", namespace, name, ready)


def reason(obj, kind="Ready"):
    return condition(obj, kind).get("reason")


def routing_state(revision):
    return revision["metadata"]["labels"][KNATIVE + "routingState"]


def test_a_service_leaves_a_foreign_configuration_alone_until_it_is_adopted(source, namespace):
    spec = {"template": template("dev.local/app:1")}
    source.create(manifest("Configuration", "app", spec, labels={"a": "1"}, annotations={"b": "2"}), namespace)
    service = source.create(manifest("Service", "app", spec, labels={"c": "3"}), namespace)
    source.wait("Service", namespace, "app", lambda s: reason(s) == "NotOwned")
    source.wait("Configuration", namespace, "app", ready)
    assert source.get("Route", namespace, "app") is None
    assert routing_state(source.get("Revision", namespace, "app-00001")) == "pending"

    source.patch("Configuration", namespace, "app", {"metadata": {"ownerReferences": owned_by(service)}})
    source.wait("Service", namespace, "app", ready)

    meta = source.get("Configuration", namespace, "app")["metadata"]
    assert meta["generation"] == 1
    assert meta["labels"] == {"c": "3", KNATIVE + "service": "app", KNATIVE + "serviceUID": service["metadata"]["uid"]}
    assert "b" not in meta["annotations"]


def test_a_parked_template_counts_generations_and_makes_no_revision(source, namespace):
    source.create(manifest("Configuration", "app", {"template": template("dev.local/app", labels=PARKED)}), namespace)
    source.patch("Configuration", namespace, "app", {"spec": {"template": {"metadata": {"labels": {"parked": "!"}}}}})

    found = source.wait("Configuration", namespace, "app", lambda c: reason(c) == "RevisionFailed")

    assert found["metadata"]["generation"] == 2
    assert "latestCreatedRevisionName" not in found["status"]
    assert source.list("Revision", namespace) == []


def test_a_deploy_reuses_the_revision_with_its_generation_label_whatever_its_code(source, namespace):
    source.deploy(namespace, "app", "dev.local/app:1")
    plant(source, namespace, "app-planted", 2, "dev.local/app:stale")

    assert source.deploy(namespace, "app", "dev.local/app:2") == "app-planted"
    assert split(source.get("Route", namespace, "app")) == [("app-planted", 100, "")]


def test_the_latest_ready_revision_is_searched_only_up_to_the_present_generation(source, namespace):
    source.deploy(namespace, "app", "dev.local/app:1")
    plant(source, namespace, "app-ahead", 9, "dev.local/app:9")
    source.deploy(namespace, "app", "dev.local/app:2")
    source.deploy(namespace, "app", "dev.local/broken:3")

    service = source.get("Service", namespace, "app")
    assert (service["status"]["latestReadyRevisionName"], reason(service)) == ("app-00002", "RevisionFailed")
    assert split(service) == [("app-00002", 100, "")]
    assert reason(source.get("Revision", namespace, "app-00003")) == "ProgressDeadlineExceeded"


def test_a_named_template_takes_its_old_revision_only_with_an_equal_spec(source, namespace):
    same = {"pod": {"enableServiceLinks": False}}
    source.deploy(namespace, "app", "dev.local/app:1", "app-v1", **same)
    source.deploy(namespace, "app", "dev.local/app:2", "app-v2", **same)
    source.deploy(namespace, "app", "dev.local/app:1", "app-v1", **same)
    assert split(source.get("Route", namespace, "app")) == [("app-v1", 100, "")]

    source.apply_template(namespace, "app", template("dev.local/app:other", "app-v2", **same), [to("app-v2", 100)])
    source.wait("Service", namespace, "app", lambda s: reason(s, "RoutesReady") == "RevisionNameTaken")
    assert source.get("Route", namespace, "app")["spec"]["traffic"][0]["latestRevision"]


def test_enable_service_links_is_filled_in_on_creation_only(source, namespace):
    source.deploy(namespace, "app", "dev.local/app:1")
    assert source.get("Service", namespace, "app")["spec"]["template"]["spec"]["enableServiceLinks"] is False
    revision = source.deploy(namespace, "app", "dev.local/app:2")
    assert "enableServiceLinks" not in source.get("Service", namespace, "app")["spec"]["template"]["spec"]
    assert source.get("Revision", namespace, revision)["spec"]["enableServiceLinks"] is False


def test_the_labeler_follows_the_traffic_and_never_visits_a_pending_revision(source, namespace):
    source.deploy(namespace, "app", "dev.local/app:1")
    plant(source, namespace, "app-pending", 0, "dev.local/app:0", state="pending")
    source.deploy(namespace, "app", "dev.local/app:2")
    old = source.wait("Revision", namespace, "app-00001", lambda r: routing_state(r) == "reserve")
    assert KNATIVE + "routes" not in old["metadata"]["annotations"]

    source.set_traffic(namespace, "app", to("app-00001", 100))
    old = source.wait("Revision", namespace, "app-00001", lambda r: routing_state(r) == "active")
    source.wait("Revision", namespace, "app-00002", lambda r: routing_state(r) == "reserve")
    assert old["metadata"]["annotations"][KNATIVE + "routes"] == "app"
    assert routing_state(source.get("Revision", namespace, "app-pending")) == "pending"


def test_a_route_keeps_its_split_while_a_target_is_missing_or_another_services(source, namespace):
    source.deploy(namespace, "app", "dev.local/app:1")
    other = source.deploy(namespace, "other", "dev.local/other:1")
    for revision, expected in (("app-gone", "RevisionMissing"), (other, "RevisionNotOwned")):
        service = source.set_traffic(namespace, "app", to(revision, 100))
        assert (reason(service), split(service)) == (expected, [("app-00001", 100, "")])


def test_a_tag_is_made_private_on_its_core_service_and_stays_so(source, namespace):
    source.deploy(namespace, "app", "dev.local/app:1", traffic=[to(LATEST, 100), to(LATEST, 0, "admin")])
    source.make_private(namespace, "app", "admin")
    source.patch("Service", namespace, "app", {"metadata": {"labels": {"team": "a"}}})
    source.wait("v1/Service", namespace, "admin-app", lambda s: s["metadata"]["labels"].get("team") == "a")

    assert urls(source.settle(namespace, "app")) == {
        "": f"http://app.{namespace}.example.com",
        "admin": f"http://admin-app.{namespace}.svc.cluster.local",
    }
    source.set_traffic(namespace, "app", to(LATEST, 100))
    source.wait_gone("v1/Service", namespace, "admin-app")


def test_a_rollout_shows_a_passing_split(source, namespace):
    source.deploy(namespace, "app", "dev.local/app:1", metadata={"annotations": {KNATIVE + "rollout-duration": "600s"}})
    source.apply_template(namespace, "app", template("dev.local/app:2"))

    route = source.wait("Route", namespace, "app", lambda r: reason(r) == "RolloutInProgress")

    (old, most, _), (new, few, _) = split(route)
    assert (old, new, most + few) == ("app-00001", "app-00002", 100)
    assert 0 < few < most


def test_a_revision_keeps_the_digest_that_its_tag_had(source, namespace, registry):
    def digest(revision):
        return source.get("Revision", namespace, revision)["status"]["containerStatuses"][0].get("imageDigest")

    name = f"{namespace}/app:stable"
    first = registry.push(name, "one")
    source.deploy(namespace, "app", registry.image(name), "app-one")
    second = registry.push(name, "two")
    source.deploy(namespace, "app", registry.image(name), "app-two")
    source.deploy(namespace, "app", "dev.local/app:1", "app-local")
    source.deploy(namespace, "app", registry.image("absent:1"), "app-absent")

    assert [digest("app-one"), digest("app-two"), digest("app-local")] == [first, second, None]
    assert first != second
    assert reason(source.get("Revision", namespace, "app-absent")) == "ContainerMissing"


def test_a_pod_with_no_node_is_a_passing_failure(source, namespace):
    source.apply_template(namespace, "app", template("dev.local/slow:1"))
    with source.no_node_for(namespace, "app-00001"):
        assert condition(source.get("Revision", namespace, "app-00001"))["status"] == "False"
    source.wait("Service", namespace, "app", ready)


def test_the_deployment_of_a_deleted_revision_is_a_passing_failure_for_the_next_of_its_name(source, namespace):
    with source.uncollected_deployment(namespace, "app-00001"):
        source.apply_template(namespace, "app", template("dev.local/app:1"))
        source.wait("Revision", namespace, "app-00001", lambda revision: reason(revision) == "NotOwned")
        service = source.wait(
            "Service", namespace, "app", lambda s: reason(s, "ConfigurationsReady") == "RevisionFailed"
        )
        assert "that we do not own" in condition(service, "ConfigurationsReady")["message"]
    source.wait("Service", namespace, "app", ready)


def test_a_service_that_cannot_write_its_configuration_keeps_the_old_status_under_the_new_generation(source, namespace):
    source.deploy(namespace, "app", "dev.local/broken:1")
    with deploy_held_up(source, namespace, "app", template("dev.local/app:2")) as service:
        assert (reason(service), reason(service, "ConfigurationsReady")) == ("NewObservedGenFailure", "RevisionFailed")
        assert service["status"]["latestCreatedRevisionName"] == "app-00001"
        with pytest.raises(TimeoutError):
            source.settle(namespace, "app", timeout=1)


def test_a_service_that_cannot_write_its_route_is_ready_with_the_old_split(source, namespace):
    old = source.deploy(namespace, "app", "dev.local/app:1")
    new = source.deploy(namespace, "app", "dev.local/app:2")
    with routes_held_up(source, namespace):
        source.patch("Service", namespace, "app", {"spec": {"traffic": [to(old, 100)]}})
        assert split(source.wait("Service", namespace, "app", ready)) == [(new, 100, "")]
        with pytest.raises(TimeoutError):
            source.settle(namespace, "app", timeout=1)


def test_a_long_name_is_shortened_with_a_hash(source, namespace):
    revision = source.deploy(namespace, "a" * 63, "dev.local/app:1")
    assert revision == "a" * 25 + "b06521f39153d618550606be297466d5-00001"


def test_deleting_a_service_takes_its_revisions_and_the_recorder_sees_the_traffic_end(source, namespace):
    with Recorder(source, namespace) as recorder:
        source.deploy(namespace, "app", "dev.local/app:1")
        source.skip_generations(namespace, "app", 12)
        revision = source.deploy(namespace, "app", "dev.local/app:12")
        assert image_of(source.get("Revision", namespace, revision)) == "dev.local/app:12"
        source.delete("Service", namespace, "app")
        until(lambda: not source.list("Revision", namespace) and not source.list("Route", namespace), "the collector")
        until(lambda: len(recorder.splits("app")) > 2, "the Route's end")
    assert recorder.splits("app") == [[("app-00001", 100, "")], [("app-00012", 100, "")], []]
