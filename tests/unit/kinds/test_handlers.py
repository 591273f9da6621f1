# SPDX-License-Identifier: GPL-3.0-or-later
"""What each kind loses on its way out of a cluster, and keeps at the target."""

import json

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup import clean
from ansible_collections.knops.knative.plugins.module_utils._core import names
from ansible_collections.knops.knative.plugins.module_utils._core.objects import key_of
from ansible_collections.knops.knative.plugins.module_utils._kinds import handler_of

from tests.fixtures.application import eventing
from tests.fixtures.objects import SERVING, bundle_of, deployed, ref, thing


def core_service(metadata=None, **spec):
    return thing("v1", "Service", "redis", metadata={"uid": "1", **(metadata or {})}, spec=spec)


def test_a_core_service_loses_what_the_cluster_assigned_and_keeps_what_a_person_chose():
    ports = [{"port": 80, "protocol": "TCP", "nodePort": 30080}, {"port": 81, "protocol": "TCP", "nodePort": 31234}]
    written = {"fieldsV1": {"f:spec": {"f:ports": {'k:{"port":80,"protocol":"TCP"}': {"f:nodePort": {}}}}}}
    raw = core_service({"managedFields": [written]}, clusterIP="10.0.0.7", clusterIPs=["10.0.0.7"], ports=ports)
    assert clean.manifest(raw)["spec"] == {"ports": [ports[0], {"port": 81, "protocol": "TCP"}]}
    assert clean.manifest(core_service(clusterIP="None", clusterIPs=["None"]))["spec"] == {"clusterIP": "None"}


def test_a_job_loses_the_selector_that_names_its_uid():
    labels = {"batch.kubernetes.io/controller-uid": "1", "team": "a"}
    job = thing(
        "batch/v1", "Job", "j", spec={"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}
    )
    assert clean.manifest(job)["spec"] == {"template": {"metadata": {"labels": {"team": "a"}}}}


@pytest.mark.parametrize(
    ("metadata", "key"),
    [
        ({"annotations": {"service.beta.openshift.io/inject-cabundle": "true"}}, "service-ca.crt"),
        ({"labels": {"config.openshift.io/inject-trusted-cabundle": "true"}}, "ca-bundle.crt"),
    ],
)
def test_the_authority_that_openshift_injects_is_each_clusters_own(metadata, key):
    source, target = (thing("v1", "ConfigMap", "ca", metadata=metadata, data={key: side, "own": "a"}) for side in "st")
    handler = handler_of(key_of(source))
    assert clean.manifest(source)["data"] == {"own": "a"}
    # An earlier release's backup still holds the source's.
    assert handler.comparable(source) == handler.comparable(clean.manifest(target))
    assert handler.updated(target, source) == {"data": target["data"]}


def test_a_namespace_keeps_what_its_author_set():
    labels = {"team": "a", "field.cattle.io/projectId": "p-1", "maistra.io/member-of": "mesh"}
    own = {"linkerd.io/inject": "enabled", "openshift.io/node-selector": "tier=pci"}
    annotations = own | {
        "openshift.io/sa.scc.uid-range": "1000/10",
        "lifecycle.cattle.io/create.namespace-auth": "true",
    }
    bundle = bundle_of(thing("v1", "Namespace", "shop", None, {"labels": labels, "annotations": annotations}))
    assert (bundle.namespaces, bundle.namespace_annotations) == ({"shop": {"team": "a"}}, {"shop": own})


def test_an_owning_service_is_remembered_by_name_even_as_the_controller():
    owned = eventing("Trigger", "t", {"ownerReferences": [ref(uid="stale", controller=True)]})
    (trigger,) = bundle_of(owned).objects
    assert json.loads(trigger["metadata"]["annotations"]["knops.knative/owners"]) == [
        {"name": "cart", "controller": True}
    ]
    assert "stale" not in str(trigger) and clean.manifest(trigger) == trigger


@pytest.mark.parametrize(
    ("url", "label"), [("http://r.shop.svc.cluster.local", "cluster-local"), ("http://r.example", None)]
)
def test_a_route_that_only_its_url_shows_to_be_private_stays_so(url, label):
    (route,) = bundle_of(thing(SERVING, "Route", "r", spec={"traffic": []}, status={"url": url})).objects
    assert route["metadata"].get("labels", {}).get(names.VISIBILITY) == label


def test_a_revision_that_is_older_than_its_sink_binding_is_marked():
    objects = deployed(container={"env": [{"name": "K_SINK", "value": "http://old"}]})
    objects[3]["spec"]["containers"][0]["env"] = []
    (cart,) = bundle_of(objects, eventing("SinkBinding", "b", subject=ref())).workloads
    assert [revision.without_sink for revision in cart.revisions] == [True, False, False]


def test_a_new_default_on_the_service_alone_makes_no_further_revision():
    objects = deployed()
    objects[0]["status"]["conditions"] = [{"type": "ConfigurationsReady", "status": "True"}]
    objects[1]["metadata"]["ownerReferences"][0]["uid"] = objects[0]["metadata"]["uid"]
    objects[0]["spec"]["template"]["spec"]["containers"][0]["resources"] = {"requests": {"memory": "64Mi"}}
    (cart,) = bundle_of(objects).workloads
    assert (cart.latest_created, len(cart.revisions)) == ("cart-00003", 3)
    assert cart.template == objects[0]["spec"]["template"]
