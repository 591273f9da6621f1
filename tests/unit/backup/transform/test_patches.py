# SPDX-License-Identifier: GPL-3.0-or-later
"""A patch changes the template and every Revision alike, and each Revision stays its own code."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.transform.apply import transform
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError

from tests.fixtures.objects import PASSWORD, bundle_of, deployed, pod, service, shop, to

APP = "/spec/template/spec/containers/0"


def patched(objects, *patches, **params):
    bundle = bundle_of(objects)
    result = transform(bundle, {"patches": list(patches), **params}, "default")
    assert bundle == bundle_of(objects)
    return result


def in_pod(**fields):
    return {"merge": {"spec": {"template": {"spec": fields}}}}


def op(name, path, **more):
    return {"json_patch": [{"op": name, "path": path, **more}]}


def variables(bundle):
    """The env of each Revision and then of the template, as text."""
    (workload,) = bundle.workloads
    pods = [*(revision.spec for revision in workload.revisions), workload.template["spec"]]
    return [" ".join(f"{v['name']}={v.get('value')}" for v in spec["containers"][0].get("env", [])) for spec in pods]


def grown():
    """The first Revision has no env, the second has B, the third and the template have A and B."""
    objects = deployed(container={"env": [{"name": "A", "value": "a"}, {"name": "B", "value": "b"}]})
    del objects[3]["spec"]["containers"][0]["env"], objects[4]["spec"]["containers"][0]["env"][0]
    return objects


@pytest.mark.parametrize("which", [{}, {"name": "app"}])
def test_a_merge_into_a_container_leaves_each_revision_its_image_digest_and_env(which):
    bundle = patched(
        deployed(), in_pod(containers=[which | {"env": [{"name": "LOG", "value": "08"}]}], timeoutSeconds=9)
    )
    assert variables(bundle) == ["V=1 LOG=08", "V=2 LOG=08", "V=3 LOG=08", "V=3 LOG=08"]
    for before, after in zip(bundle_of(deployed()).workloads[0].revisions, bundle.workloads[0].revisions, strict=True):
        assert (after.spec["containers"][0]["image"], after.digests) == (
            before.spec["containers"][0]["image"],
            before.digests,
        )
        assert after.spec["timeoutSeconds"] == 9


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        (in_pod(containers=[{"env": [{"name": "B", "value": "x"}]}]), ["B=x", "B=x", "A=a B=x"]),
        (in_pod(containers=[{"env": [{"name": "B", "value": None}]}]), ["", "", "A=a"]),
        (in_pod(containers=[{"env": [{"name": "B", "valueFrom": {}}]}]), ["B=None", "B=None", "A=a B=None"]),
        (in_pod(containers=[{"env": None}]), ["", "", ""]),
        (op("replace", f"{APP}/env/1/value", value="x"), ["", "B=x", "A=a B=x"]),
        (op("replace", f"{APP}/env/0/value", value="x"), ["", "B=b", "A=x B=b"]),
        (op("remove", f"{APP}/env/0"), ["", "B=b", "B=b"]),
        (op("remove", f"{APP}/env"), ["", "", ""]),
        (op("replace", f"{APP}/env", value=[{"name": "C", "value": "c"}]), ["C=c", "C=c", "C=c"]),
        (op("add", f"{APP}/env/-", value={"name": "C", "value": "c"}), ["C=c", "B=b C=c", "A=a B=b C=c"]),
        (op("add", f"{APP}/env/2", value={"name": "C", "value": "c"}), ["C=c", "B=b C=c", "A=a B=b C=c"]),
        (op("move", f"{APP}/env/0", **{"from": f"{APP}/env/1"}), ["", "B=b", "B=b A=a"]),
        (
            op("copy", f"{APP}/env/1/value", **{"from": f"{APP}/image"}),
            ["", "B=old.example/team/app:2", "A=a B=old.example/team/app:3"],
        ),
        (op("test", f"{APP}/image", value="old.example/team/app:3"), ["", "B=b", "A=a B=b"]),
    ],
    ids=str,
)
def test_a_variable_is_found_by_its_name_in_each_revision(patch, expected):
    assert variables(patched(grown(), patch)) == [*expected, expected[-1]]


def test_a_list_that_a_patch_empties_goes_as_it_does_on_a_cluster():
    for patch in (op("remove", f"{APP}/env/0"), in_pod(containers=[{"env": [{"name": "V", "value": None}]}])):
        assert "env" not in patched(deployed(), patch).workloads[0].template["spec"]["containers"][0]


@pytest.mark.parametrize(
    "patch",
    [
        {"merge": {"spec": {"template": {"metadata": {"annotations": {"a/b": "1"}}}}}},
        op("add", "/spec/template/metadata/annotations/a~1b", value="1"),
    ],
)
def test_template_annotations_reach_every_revision(patch):
    (cart,) = patched(deployed(), patch).workloads
    assert [r.annotations for r in cart.revisions] == [{"a/b": "1"}] * 3 and cart.template["metadata"] == {
        "annotations": {"a/b": "1"}
    }


@pytest.mark.parametrize(
    "patch",
    [
        {"merge": {"metadata": {"labels": {"a": "b"}}, "spec": {"traffic": [to(None, 100)]}}},
        {
            "json_patch": [
                {"op": "add", "path": "/metadata/labels/a", "value": "b"},
                {"op": "remove", "path": "/spec/traffic/0"},
                {"op": "replace", "path": "/spec/traffic/0/percent", "value": 100},
            ]
        },
    ],
)
def test_a_change_outside_the_template_leaves_the_revisions_alone(patch):
    (cart,) = patched(deployed(), patch).workloads
    assert (cart.manifest["metadata"]["labels"], cart.targets) == ({"a": "b"}, [to(None, 100)])
    assert cart.revisions == bundle_of(deployed()).workloads[0].revisions


def test_a_new_image_is_not_undone_by_the_old_digest_and_a_sidecar_keeps_it():
    assert patched(deployed(), in_pod(containers=[{"image": "other"}])).workloads[0].revisions[0].digests == []
    first = patched(deployed(), op("add", APP, value={"name": "side", "image": "side"})).workloads[0].revisions[0]
    assert first.digests == ["", *bundle_of(deployed()).workloads[0].revisions[0].digests]


def test_a_revision_from_before_a_sidecar_does_not_get_half_of_one():
    objects = deployed()
    for obj in (objects[0]["spec"]["template"], objects[1]["spec"]["template"], objects[-1]):
        obj["spec"]["containers"].append({"name": "side", "image": "side"})
    (cart,) = patched(objects, in_pod(containers=[{"name": "side", "args": ["-v"]}])).workloads
    assert [[c.get("args") for c in r.spec["containers"]] for r in cart.revisions] == [[None], [None], [None, ["-v"]]]


def test_when_sees_the_backup_and_the_patch_has_the_last_word():
    patch = in_pod(containers=[{"image": "old.example/kept"}]) | {"when": "metadata.name == 'pay'"}
    bundle = patched(shop(), patch, name_map={"pay": "a"}, image_map={"old.example": "new.example"})
    images = {w.name: w.template["spec"]["containers"][0]["image"] for w in bundle.workloads}
    assert images == {"a": "old.example/kept", "cart": "new.example/team/app:3"}


def test_kind_chooses_other_objects_and_an_idle_patch_is_pointed_out():
    patches = [
        {"kind": "ConfigMap", "merge": {"data": {"colour": "red"}}},
        {"kind": "Secret", "merge": {"stringData": {"password": "x"}}},
    ]
    bundle = patched(shop(), *patches, {"when": "`false`", "merge": {}}, namespace_map={"shop": "new"})
    assert [obj["data"] for obj in bundle.objects[:2]] == [{"colour": "red"}, {"password": "eA=="}]
    assert bundle.warnings == ["patches[2] matches nothing."]


@pytest.mark.parametrize(
    ("patch", "said"),
    [
        ({}, "exactly one of merge and json_patch"),
        ({"merge": {}, "json_patch": []}, "exactly one of"),
        ({"marge": {}}, "cannot use marge"),
        ({"merge": [], "when": "a"}, "cannot use merge"),
        ({"merge": {}, "when": "a =="}, "JMESPath"),
        (op("set", "/a"), r"json_patch\[0\] needs op"),
        (op("add", "/a"), "needs value"),
        (op("remove", "spec.a"), "starts with"),
        (op("replace", "/spec/nope/a", value=PASSWORD), "does not apply to Service shop/cart: there is no /spec/nope"),
        (op("add", f"{APP}/env/7", value=PASSWORD), "there is no place"),
        (op("test", f"{APP}/image", value=PASSWORD), "the test does not hold"),
        (op("move", "/spec/a", **{"from": "/spec"}), "into itself"),
        (op("remove", "/spec/template"), "spec.template is missing"),
        ({"merge": {"metadata": {"name": "other"}}}, "use name_map"),
        ({"merge": {"spec": {"template": {"metadata": {"name": "cart-x"}}}}}, "name of its template"),
        (in_pod(containers=[{"env": [{"name": "A", "value": 8}]}]), r"env\[1\].value must be text"),
        (in_pod(containers=[{"name": "ap", "args": ["x"]}]), "has no container ap"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_patch_that_cannot_work_is_refused(patch, said):
    with pytest.raises(KnopsError, match=said) as caught:
        patched([service(spec=pod())], patch)
    assert PASSWORD not in str(caught.value)
