# SPDX-License-Identifier: GPL-3.0-or-later
"""What is kept of a cluster's objects, and how they are grouped."""

import copy

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup import clean
from ansible_collections.knops.knative.plugins.module_utils._backup.assemble import assemble
from ansible_collections.knops.knative.plugins.module_utils._core import image_names, names

from tests.fixtures.objects import (
    KNATIVE,
    SERVING,
    bundle_of,
    deployed,
    digest,
    pod,
    ref,
    revision,
    service,
    shop,
    thing,
    to,
)


def test_assembling_does_not_change_the_objects():
    objects = shop()
    objects[0]["spec"]["traffic"][1]["revisionName"] = "cart-00003"
    before = copy.deepcopy(objects)
    assemble(objects).workloads[0].revisions[0].spec.clear()
    assert objects == before


def test_the_bookkeeping_of_other_tools_goes_and_the_users_own_stays():
    theirs = [names.LAST_APPLIED, "argocd.argoproj.io/tracking-id", "kustomize.toolkit.fluxcd.io/name", names.HOLD]
    own = {"team": "a", "argocd.argoproj.io/sync-wave": "1"}
    meta = {"annotations": {**dict.fromkeys(theirs, "x"), **own, names.CREATOR: "ada"}, "finalizers": ["f"]}
    assert clean.manifest(service(metadata=meta))["metadata"] == {
        "name": "cart",
        "namespace": "shop",
        "annotations": own | {names.SOURCE_CREATOR: "ada"},
    }


@pytest.mark.parametrize(
    ("manager", "kept"), [("argocd-controller", False), ("argocd-application-controller", False), ("helm", True)]
)
def test_the_instance_label_goes_only_where_argo_tracks_by_it(manager, kept):
    meta = {"labels": {"app.kubernetes.io/instance": "x"}, "managedFields": [{"manager": manager}]}
    assert bool(clean.labels_of(service(metadata=meta))) == kept


def test_what_binds_an_object_to_its_cluster_goes():
    claim = thing("v1", "PersistentVolumeClaim", "disk", spec={"volumeName": "pv-1", "storageClassName": "fast"})
    claim["metadata"]["annotations"] = {"pv.kubernetes.io/bound-by-controller": "yes"}
    pulls = [{"name": "run-dockercfg-ab1cd"}, {"name": "registry"}]
    account = thing("v1", "ServiceAccount", "run", secrets=[{"name": "run-token-x7k2p"}], imagePullSecrets=pulls)
    token = thing("v1", "Secret", "run-token-x7k2p", type="kubernetes.io/service-account-token")
    made = thing("messaging.knative.dev/v1", "Subscription", "s", metadata={"ownerReferences": [{"controller": True}]})
    assert bundle_of(claim, account, token, made).objects == [
        thing("v1", "PersistentVolumeClaim", "disk", spec={"storageClassName": "fast"}),
        thing("v1", "ServiceAccount", "run", imagePullSecrets=pulls[1:]),
    ]


def test_string_data_becomes_data_and_wins():
    written = thing("v1", "Secret", "s", data={"a": "eA==", "b": "eA=="}, stringData={"a": "é"})
    assert clean.manifest(written) == thing("v1", "Secret", "s", data={"a": "w6k=", "b": "eA=="})


def test_digests_follow_containers_by_name_with_init_containers_last():
    spec = {"containers": [{"name": "a", "image": "a"}, {"name": "b", "image": "dev.local/b"}]}
    spec["initContainers"] = [{"name": "i", "image": "i"}]
    status = {"containerStatuses": [{"name": "b"}, {"name": "a", "imageDigest": "a@1"}]}
    status["initContainerStatuses"] = [{"name": "i", "imageDigest": "i@2"}]
    assert clean.revision(revision("r", spec=spec, status=status)).digests == ["a@1", "", "i@2"]


def test_the_single_digest_of_old_releases_is_read():
    assert clean.revision(revision("r", status={"imageDigest": "a@1"})).digests == ["a@1"]


def test_a_restored_revision_reads_as_its_author_wrote_it():
    pinned = revision("r", spec=pod(image=f"a@{digest(1)}"))
    ours = {names.UNPINNED: '["a:1"]', names.OWN_INITIAL_SCALE: "{}", names.INITIAL_SCALE[0]: "0"}
    pinned["metadata"]["annotations"] = ours
    found = clean.revision(pinned)
    assert (found.spec, found.digests, found.annotations) == (pod(image="a:1"), [f"a@{digest(1)}"], {})


@pytest.mark.parametrize(
    ("image", "full"),
    [
        ("nginx", "index.docker.io/library/nginx:latest"),
        ("docker.io/nginx:1", "index.docker.io/library/nginx:1"),
        ("team/app:1@sha256:a", "index.docker.io/team/app@sha256:a"),
        ("localhost/app", "localhost/app:latest"),
        ("host:5000/app", "host:5000/app:latest"),
    ],
)
def test_an_image_has_one_full_name(image, full):
    assert image_names.identity(image) == full


def test_an_operator_is_remembered_and_its_uid_is_not():
    owner = {"apiVersion": "camel.apache.org/v1", "kind": "Integration", "name": "cart"}
    (cart,) = bundle_of(service(metadata={"ownerReferences": [owner | {"uid": "1", "controller": True}]})).workloads
    assert (cart.owner, cart.manifest) == (owner, service())


def test_a_route_and_configurations_that_no_service_owns_are_kept():
    route = thing(SERVING, "Route", "ab", spec={"traffic": [{"configurationName": "a", "percent": 100}]})
    bundle = bundle_of(service("a") | {"kind": "Configuration"}, route, deployed())
    assert [workload.kind for workload in bundle.workloads] == ["Configuration", "Service"]
    assert (bundle.objects, bundle.warnings) == ([route], [])


def test_parts_without_their_service_are_pointed_out():
    assert bundle_of(deployed()[1:], revision("gone-1", "gone")).warnings == [
        "Left out Revision shop/gone-1: its Service or Configuration is not there.",
        "Configuration shop/cart: the Service that owned it is not there, so it stands alone.",
    ]


def test_a_revision_with_no_owner_belongs_to_the_service_whose_traffic_names_it():
    bare = thing(SERVING, "Revision", "cart-old", spec=pod(0))
    (cart,) = bundle_of(service(traffic=[to("cart-old", 100)]), bare).workloads
    assert [r.name for r in cart.revisions] == ["cart-old", "cart-00002"]


@pytest.mark.parametrize(
    ("main", "labelled", "private"),
    [("https://cart.example", False, ["stable"]), ("local", True, ["stable"]), ("local", False, [])],
)
def test_a_private_tag_shows_by_its_url_or_by_its_core_service(main, labelled, private):
    objects = deployed()
    objects[2]["status"] = {
        "url": "http://cart.shop.svc.cluster.local" if main == "local" else main,
        "traffic": [{"tag": "stable", "url": "http://stable-cart.shop.svc.cluster.local"}],
    }
    labels = {KNATIVE + "route": "cart", names.VISIBILITY: "cluster-local"}
    objects += [thing("v1", "Service", "stable-cart", metadata={"labels": labels})] if labelled else []
    assert bundle_of(objects).workloads[0].private_tags == private


def test_what_a_sink_binding_injected_goes_and_a_users_own_k_sink_stays():
    injected = {"env": [{"name": "K_SINK", "value": "http://old"}, {"name": "V", "value": "1"}]}
    binding = thing("sources.knative.dev/v1", "SinkBinding", "b", spec={"subject": ref("a"), "sink": {"uri": "x"}})
    bound, free = bundle_of(deployed("a", container=injected), deployed("b", container=injected), binding).workloads
    for workload, expected in ((bound, injected["env"][1:]), (free, injected["env"])):
        for spec in (workload.template["spec"], workload.revisions[0].spec):
            assert spec["containers"][0]["env"] == expected
    assert (bound.sink_bound, free.sink_bound) == (True, False)
