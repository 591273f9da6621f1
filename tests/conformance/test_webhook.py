"""What a restore relies on in Knative's webhook. The stand-in and real Knative must both pass."""

import json

import pytest

from tests.cluster.api import ApiError, path_of
from tests.support.knative import KNATIVE, LATEST, manifest, template, to

ZERO_SCALE = {"autoscaling.knative.dev/initial-scale": "0"}
MOUNT = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}


def service(revision=None, traffic=None, **details):
    spec = {"template": template("dev.local/app:1", revision, **details)}
    return manifest("Service", "app", spec | ({"traffic": traffic} if traffic else {}))


@pytest.fixture(scope="module")
def shared(module_namespace, source, target):
    """A namespace at both sides, with the Service "live" at the source."""
    namespace = module_namespace(at=[source, target])
    source.deploy(namespace, "live", "dev.local/app:1", "live-v1")
    return namespace


def test_defaults_are_filled_in_and_values_respelled(source, shared):
    container = MOUNT | {
        "env": [{"name": "A", "value": ""}],
        "resources": {"limits": {"cpu": "0.5", "memory": "1024Mi"}},
    }
    volumes = [{"name": "data", "configMap": {"name": "data"}}]
    sent = service(container=container, pod={"volumes": volumes})
    sent["metadata"]["annotations"] = {KNATIVE + "creator": "somebody"}

    made = source.create(sent, shared, dryRun="All")

    assert made["spec"]["traffic"] == [{"latestRevision": True, "percent": 100}]
    assert made["spec"]["template"]["spec"] == {
        "containerConcurrency": 0,
        "enableServiceLinks": False,
        "timeoutSeconds": 300,
        "volumes": volumes,
        "containers": [
            {
                "name": "user-container",
                "image": "dev.local/app:1",
                "env": [{"name": "A"}],
                "readinessProbe": {"successThreshold": 1, "tcpSocket": {"port": 0}},
                "resources": {"limits": {"cpu": "500m", "memory": "1Gi"}},
                "volumeMounts": [{"name": "data", "mountPath": "/data", "readOnly": True}],
            }
        ],
    }
    notes = made["metadata"]["annotations"]
    assert notes[KNATIVE + "creator"] == notes[KNATIVE + "lastModifier"] != "somebody"


@pytest.mark.parametrize(
    ("obj", "words"),
    [
        (service("other-v1"), "spec.template.metadata.name"),
        (service(traffic=[to(LATEST, 90)]), "spec.traffic"),
        (service(traffic=[to(LATEST, 100) | {"revisionName": "app-v1"}]), "spec.traffic[0].latestRevision"),
        (service(traffic=[to(LATEST, 50, "a"), to("app-v1", 50, "a")]), "spec.traffic[1].tag"),
        (service(pod={"nodeSelector": {"a": "b"}}), "must not set the field(s): spec.template.spec.nodeSelector"),
        (service(annotations=ZERO_SCALE), "initial-scale=0 not allowed by cluster"),
        (service(container=MOUNT, pod={"volumes": [{"name": "data"}]}), "spec.template.spec.volumes[0]"),
        (service(container={"env": [{"name": "PORT", "value": "1"}]}), "containers[0].env[0].name"),
        (service(container={"ports": [{"name": "web", "containerPort": 80}]}), "containers[0].ports"),
        (service(pod={"serviceAccountName": "absent"}), 'serviceaccount "absent" not found'),
        (
            manifest(
                "Revision", "app-v1", template("dev.local/app")["spec"], labels={KNATIVE + "configuration": "app"}
            ),
            "missing field(s): metadata.labels.serving.knative.dev/configuration",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_field(target, shared, obj, words):
    with pytest.raises(ApiError) as refusal:
        target.create(obj, shared, dryRun="All")
    assert refusal.value.status == 400
    assert words in str(refusal.value)


def test_the_source_allows_more_than_the_target(source, shared):
    made = source.create(service(pod={"nodeSelector": {"a": "b"}}, annotations=ZERO_SCALE), shared, dryRun="All")
    assert made["spec"]["template"]["spec"]["nodeSelector"] == {"a": "b"}


@pytest.mark.parametrize(
    ("kind", "name", "patch", "words"),
    [
        ("Revision", "live-v1", {"spec": {"timeoutSeconds": 5}}, "Immutable fields changed"),
        ("Revision", "live-v1", {"metadata": {"ownerReferences": None}}, "labels.serving.knative.dev/configuration"),
        ("Configuration", "live", {"metadata": {"ownerReferences": None}}, "labels.serving.knative.dev/service"),
        ("Route", "live", {"metadata": {"ownerReferences": None}}, "labels.serving.knative.dev/service"),
        ("Service", "live", {"spec": {"template": {"spec": {"timeoutSeconds": 5}}}}, "without a name change"),
        ("Service", "live", {"metadata": {"annotations": {KNATIVE + "creator": "x"}}}, "value is immutable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_change_is_refused(source, shared, kind, name, patch, words):
    with pytest.raises(ApiError, match=words):
        source.patch(kind, shared, name, patch)


def test_a_missing_service_account_passes_outside_a_dry_run(target, shared):
    spec = {"template": template("dev.local/app", pod={"serviceAccountName": "absent"}, labels={"parked": "!"})}
    with pytest.raises(ApiError, match="dry run failed"):
        target.create(manifest("Configuration", "held", spec), shared, dryRun="All")
    assert target.create(manifest("Configuration", "held", spec), shared)["metadata"]["generation"] == 1


def test_warnings_come_as_headers(source, shared):
    sent = service(annotations={"queue.sidecar.serving.knative.dev/resource-percentage": "20"})
    url = path_of("Service", shared) + "?dryRun=All"
    reply = source.send("POST", url, json.dumps(sent), {"Content-Type": "application/json"})

    assert reply.status == 201
    assert "deprecated" in reply.headers["Warning"]
    assert "allowPrivilegeEscalation" in reply.headers["Warning"]
