# SPDX-License-Identifier: GPL-3.0-or-later
"""Each finding names the object and the field."""

import pyrage
import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup import sealing
from ansible_collections.knops.knative.plugins.module_utils._backup.formats import native
from ansible_collections.knops.knative.plugins.module_utils._backup.validate.rules import findings

from tests.fixtures.objects import SERVING, as_yaml, bundle_of, deployed, pod, service, shop, thing, to
from tests.support.modules import fail, succeed

APP = "spec.template.spec.containers[0]"
QUEUE = "queue.sidecar.serving.knative.dev/"


def found(*objects, at_target=False):
    return [
        (f.as_finding()["severity"], f.field)
        for f in findings(bundle_of(*objects), revisions_may_exist_at_target=at_target)
    ]


def port(**fields):
    return service(spec=pod(container={"ports": [fields]}))


def env(name):
    return {"env": [{"name": name, "value": "1"}]}


def with_sidecar(app, side):
    return service(spec={"containers": [{"image": "app", **app}, {"image": "side", **side}]})


def sized(name, value):
    return service(template={"annotations": {QUEUE + name: value}})


def route(*targets):
    return thing(SERVING, "Route", "r", spec={"traffic": list(targets)})


SERVES = {"ports": [{"containerPort": 80}]}
GOOD = [
    shop(),
    port(name="h2c", containerPort=9000, protocol="TCP"),
    with_sidecar(SERVES, env("PORT")),
    service(spec=pod(initContainers=[{"image": "init", **env("PORT")}], volumes=[{"name": "v", "emptyDir": {}}])),
    service(traffic=[{"percent": 100}, {"revisionName": "cart-00001", "tag": "a"}], template={"name": "cart-00001"}),
    *(sized("resourcePercentage", value) for value in ("0.1", "100")),
    *(sized("memory-resource-limit", value) for value in ("200Mi", "1.5", "1e3", "25m")),
    [service(), route({"configurationName": "cart", "percent": 50}, to("cart-00001", 50))],
]
BAD = [
    (service(traffic=[to(None, 99)]), "spec.traffic"),
    (service(traffic=[to(None, 101), to(None, -1)]), "spec.traffic[0].percent spec.traffic[1].percent"),
    (service(traffic=[to(None, 50, "a"), to(None, 50, "a")]), "spec.traffic[1].tag"),
    (service(traffic=[to(None, 100, "v1.2")]), "spec.traffic[0].tag"),
    (service(traffic=[to("cart-gone", 100)]), "spec.traffic[0].revisionName"),
    (service(traffic=[{"latestRevision": False, "percent": 100}]), "spec.traffic[0].latestRevision"),
    (service(traffic=[{"configurationName": "cart", "percent": 100}]), "spec.traffic[0].configurationName"),
    (route({"configurationName": "gone", "percent": 100}), "spec.traffic[0].configurationName"),
    (route({"percent": 100}), "spec.traffic[0]"),
    (service("1st"), "metadata.name"),
    (service(template={"name": "other-1"}), "spec.template.metadata.name"),
    (port(name="http"), f"{APP}.ports[0].name"),
    (port(protocol="UDP"), f"{APP}.ports[0].protocol"),
    (port(hostPort=80, hostIP="a"), f"{APP}.ports[0].hostPort {APP}.ports[0].hostIP"),
    *((port(containerPort=number), f"{APP}.ports[0].containerPort") for number in (8008, 8012, 9090, 65536)),
    (service(spec=pod(container={"ports": [{}, {}]})), f"{APP}.ports"),
    (with_sidecar({}, {}), "spec.template.spec.containers"),
    (with_sidecar(SERVES, SERVES), "spec.template.spec.containers"),
    (with_sidecar(SERVES, env("K_REVISION")), "spec.template.spec.containers[1].env[0].name"),
    (with_sidecar(SERVES | env("PORT"), {}), f"{APP}.env[0].name"),
    (service(spec={"containers": [{"name": "a"}]}), f"{APP}.image"),
    (service(spec=pod(volumes=[{"name": "v"}])), "spec.template.spec.volumes[0]"),
    (service(spec=pod(serviceAccountName="../a")), "spec.template.spec.serviceAccountName"),
    *(
        (sized(name, value), f"spec.template.metadata.annotations['{QUEUE}{name}']")
        for name, value in [
            *(("resource-percentage", value) for value in ("0.09", "101", "nan", "5%")),
            *(("cpu-resource-request", value) for value in ("1 core", "-1", "1KB")),
        ]
    ),
]


@pytest.mark.parametrize("objects", GOOD)
def test_what_knative_takes_has_no_finding(objects):
    assert found(objects) == []


@pytest.mark.parametrize(("obj", "fields"), BAD, ids=lambda value: value if isinstance(value, str) else "")
def test_what_knative_refuses_is_an_error_once(obj, fields):
    assert found(obj) == [("error", field) for field in fields.split()]


def test_what_differs_between_releases_is_a_warning():
    assert found(port(containerPort=8112)) == [("warning", f"{APP}.ports[0].containerPort")]
    borrower = service("other", traffic=[to("cart-00001", 100)])
    assert found(service(), borrower) == [("warning", "spec.traffic[0].revisionName")]


def test_a_revision_that_may_be_at_the_target_is_left_to_the_import():
    assert found(service(traffic=[to("cart-gone", 100)]), at_target=True) == []


def test_a_fault_in_an_old_revision_names_it_and_stops_its_service():
    objects = deployed()
    objects[3]["spec"]["containers"][0] |= env("PORT")
    bundle = bundle_of(objects)
    (finding,) = findings(bundle, revisions_may_exist_at_target=False)
    assert str(finding).startswith("Revision shop/cart-00001: spec.containers[0].env[0].name: Knative sets PORT")
    assert finding.key == bundle.workloads[0].key


def test_a_template_that_was_edited_without_its_revision_is_pointed_out():
    bundle = bundle_of(deployed())
    bundle.workloads[0].template["spec"] = pod(9)
    (finding,) = findings(bundle, revisions_may_exist_at_target=False)
    assert finding.as_finding()["severity"] == "warning" and "cart-00003" in finding.message


def test_kn_validate_fails_on_an_error_unless_told_not_to_and_checks_what_patches_leave(tmp_path):
    src = tmp_path / "in.yaml"
    src.write_text(as_yaml(service(traffic=[to(None, 90)]), service("fine")))
    failed = fail("kn_validate", src=src)
    assert (
        failed["msg"]
        == "Service shop/cart: spec.traffic: The percentages add up to 90; make them add up to 100. [invalid-field]"
    )
    lenient = succeed("kn_validate", src=src, strict=False)
    assert (lenient["valid"], lenient["summary"]) == (False, {"services": 2, "errors": 1, "warnings": 0})
    assert lenient["findings"] == failed["findings"]
    assert lenient["findings"][0].keys() == {"code", "severity", "namespace", "name", "kind", "field", "message"}
    assert succeed("kn_validate", src=src, names=["fine"])["valid"]
    assert succeed("kn_validate", src=src, patches=[{"merge": {"spec": {"traffic": None}}}])["valid"]


def test_kn_validate_takes_a_bundle_and_tries_a_key_only_if_given_one():
    right, wrong = (pyrage.x25519.Identity.generate() for _ in range(2))
    bundle = native.to_document(sealing.seal(bundle_of(shop()), [str(right.to_public())], None))
    assert (
        succeed("kn_validate", bundle=bundle)["valid"]
        and succeed("kn_validate", bundle=bundle, identity=right)["valid"]
    )
    assert "does not open Secret shop/login" in fail("kn_validate", bundle=bundle, identity=wrong)["msg"]


SHA = "@sha256:" + "0" * 64


@pytest.mark.parametrize(
    "image",
    ["nginx", "localhost:5000/a/b:V1.2_x", "My.Example/app", "[::1]:5000/app:1" + SHA, "ko://example.dev/cmd/app"],
)
def test_an_image_that_knative_parses_has_no_finding(image):
    assert found(service(spec=pod(image=image))) == []


@pytest.mark.parametrize(
    "image",
    [
        *("a.example/{me}/app", "{registry}/app", "a.example/PROJECT/app", "a.example/app:${TAG}", "<image>", "a b/c"),
        *("{a}.example/app", "a.example:port/app", "app@sha256:12", "app:1 ", "a", "scratch"),
    ],
)
def test_an_image_that_cannot_run_on_knative_is_an_error(image):
    assert found(service(spec=pod(image=image))) == [("error", f"{APP}.image")]


def test_an_autoscaling_annotation_belongs_on_the_template():
    key = "autoscaling.knative.dev/min-scale"
    assert found(service(metadata={"annotations": {key: "1"}})) == [("error", f"metadata.annotations['{key}']")]


def test_a_patch_replaces_the_empty_image_as_the_error_says(tmp_path):
    (tmp_path / "in.yaml").write_text(as_yaml(service(spec={"containers": [{"image": "scratch"}]})))
    assert "set it with patches" in fail("kn_validate", src=tmp_path / "in.yaml")["msg"]
    patch = {"merge": {"spec": {"template": {"spec": {"containers": [{"image": "new.example/app:1"}]}}}}}
    assert succeed("kn_validate", src=tmp_path / "in.yaml", patches=[patch])["valid"]
