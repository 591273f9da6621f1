# SPDX-License-Identifier: GPL-3.0-or-later
"""An object that is not selected never refuses a file, and one that is selected is never skipped."""

import gzip
import json

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.formats import native
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.read import read_bundle
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError

from tests.fixtures.objects import (
    USES_BOTH,
    as_list,
    as_tar,
    as_yaml,
    bundle_of,
    config_map,
    deployed,
    pod,
    ref,
    revision,
    secret,
    service,
    thing,
    velero_members,
)
from tests.support.modules import fail, succeed
from tests.unit.backup.formats.test_coverage import exported, write
from tests.unit.backup.formats.test_readers import export

SOPS = {"sops": {"mac": "ENC[AES256_GCM,data:x]"}}
FORMS = {
    "documents": lambda objects: as_yaml(*objects),
    "List": lambda objects: json.dumps(as_list(objects)),
    "tar": lambda objects: as_tar({f"{n}.json": json.dumps(obj).encode() for n, obj in enumerate(objects)}),
}


def cart():
    return deployed(container=USES_BOTH)


def trigger(name):
    return thing("eventing.knative.dev/v1", "Trigger", "t", spec={"broker": 1, "subscriber": {"ref": ref(name)}})


def faults(name, settings, login):
    """Each is a list of objects with a fault that concerns the Service of this name, which uses the other two."""
    return {
        "type": [service(name, spec=pod(timeoutSeconds="long"))],
        "kind": [service(name) | {"kind": "ksvc"}],
        "group": [service(name) | {"apiVersion": "v1"}],
        "version": [service(name) | {"apiVersion": "serving.knative.dev/v2"}],
        "twice": [service(name, spec=pod(8)), service(name, spec=pod(9))],
        "kn": [export(service(name), revision("v7", name, spec={"containers": []}))],
        "Revision": [revision("v7", name, spec={"containers": []})],
        "ConfigMap": [config_map(settings, port=80)],
        "SOPS": [secret(login, password="ENC[x]") | SOPS],
        "Trigger": [trigger(name)],
    }


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("fault", faults("", "", ""))
def test_a_fault_refuses_the_file_only_if_it_concerns_a_selected_service(save, form, fault):
    path = save(FORMS[form]([*cart(), *faults("cart-api", "other", "other")[fault]]))
    bundle = read_bundle(path, {"names": ["cart"]})
    assert bundle.workloads[0] == bundle_of(cart()).workloads[0]
    assert sum("not selected" in warning for warning in bundle.warnings) == 1
    with pytest.raises(KnopsError):
        read_bundle(save(FORMS[form]([*cart(), *faults("cart", "settings", "login")[fault]])), {"names": ["cart"]})


@pytest.mark.parametrize(
    ("params", "refused"),
    [
        ({}, True),
        ({"namespaces": ["lab"]}, True),
        ({"label_selectors": ["tier=back"]}, True),
        ({"namespaces": ["shop"]}, False),
        ({"exclude": ["b*"]}, False),
        ({"label_selectors": ["!tier"]}, False),
    ],
)
def test_every_way_to_select_decides_on_a_broken_service(save, params, refused):
    broken = service("bad", "lab", pod(timeoutSeconds="long"), metadata={"labels": {"tier": "back"}})
    result = (fail if refused else succeed)("kn_validate", src=save(as_yaml(*cart(), broken)), **params)
    assert "timeoutSeconds must be a whole number" in (result["msg"] if refused else result["warnings"][0])


def test_an_encrypted_secret_is_no_obstacle_where_secrets_are_not_included(save):
    path = save(as_yaml(*cart(), secret() | SOPS))
    assert read_bundle(path, {"include": ["configmaps"]}).objects == []


def test_odd_objects_of_other_kinds_are_only_counted(read):
    odd = [
        thing("isindir.github.com/v1alpha3", "SopsSecret", "a", "lab") | SOPS,
        thing("example.dev/v1", "AllowList", "a", items=["10.0.0.1"]),
        service("a", metadata={"uid": "1"}) | {"apiVersion": "example.dev/v1"},
    ]
    bundle = read(as_tar(velero_members([*cart(), *odd])))
    assert bundle.warnings == ["Skipped what is not ours to restore: 1 AllowList, 1 Service, 1 SopsSecret."]


def test_velero_tells_by_the_path_whose_file_is_damaged(save):
    members = velero_members([*cart(), config_map(), *deployed("a", "lab")])
    members["resources/configmaps/namespaces/shop/settings.json"] = b'{"kind": '
    path = save(as_tar(members))
    assert "not selected" in read_bundle(path, {"namespaces": ["lab"]}).warnings[-1]
    with pytest.raises(KnopsError, match=r"settings\.json"):
        read_bundle(path, {"namespaces": ["shop"]})


def test_one_damaged_service_of_our_backup_leaves_the_others_restorable(tmp_path):
    document = json.loads(json.dumps(native.to_document(exported())))
    document["services"][1]["generation"] = "three"
    write(exported(), tmp_path)
    (tmp_path / "shop/b.yaml").write_bytes((tmp_path / "shop/b.yaml").read_bytes()[:300])
    for read in (lambda p: native.from_document(document, "bundle", p), lambda p: read_bundle(str(tmp_path), p)):
        bundle = read({"names": ["a"]})
        assert [w.name for w in bundle.workloads] == ["a"] and "shop/b" in bundle.coverage.left_out
        with pytest.raises(KnopsError, match=r"services\[1\]\.generation|b\.yaml"):
            read({})


def test_a_velero_folder_is_read_as_it_lies_in_the_bucket(save, tmp_path):
    save(as_tar(velero_members(cart())), "n1/n1.tar.gz")
    for name in ("logs.gz", "results.gz", "resource-list.json.gz", "csi-volumesnapshotclasses.json.gz"):
        save(gzip.compress(b'time="1" msg="a: b" kind=Pod\n\tx: ['), f"n1/n1-{name}")
    save(
        json.dumps(thing("velero.io/v1", "Backup", "n1", status={"phase": "PartiallyFailed"})), "n1/velero-backup.json"
    )
    bundle = read_bundle(str(tmp_path / "n1"))
    assert bundle == bundle_of(cart()) and "'PartiallyFailed', so objects may be missing" in bundle.warnings[0]


def test_a_repositorys_other_files_do_not_refuse_it(save, tmp_path):
    save(as_yaml(*cart()), "cart.yaml")
    save("apiVersion: v2\nname: chart\n", "Chart.yaml")
    save('{"a": 1, // why\n "b": [}', "tsconfig.json")
    bundle = read_bundle(str(tmp_path))
    assert bundle == bundle_of(cart()) and "tsconfig.json" in bundle.warnings[0]


@pytest.mark.parametrize("pack", [lambda objects: as_yaml(*objects), lambda objects: as_tar(velero_members(objects))])
def test_include_kinds_are_read_unless_a_controller_owns_them(save, pack):
    owned = {"ownerReferences": [{"kind": "Revision", "name": "cart-00001", "controller": True}]}
    others = [
        thing("apps/v1", "Deployment", "db", spec={"replicas": 1}, status={"replicas": 1}),
        thing("apps/v1", "Deployment", "cart-00001-deployment", metadata=owned),
        thing("apps/v1", "StatefulSet", "queue"),
    ]
    bundle = read_bundle(save(pack([*cart(), *others])), {"include_kinds": ["Deployment"]})
    assert bundle.objects == [thing("apps/v1", "Deployment", "db", spec={"replicas": 1})]


def test_a_broken_object_of_a_further_kind_counts_where_the_backup_would_give_it():
    document = native.to_document(exported(further=[thing("apps/v1", "Deployment", "db", spec=[])]))
    with pytest.raises(KnopsError, match="Deployment db: spec must be a map"):
        native.from_document(document, "bundle", {})
    assert "not selected" in native.from_document(document, "bundle", {"include": ["configmaps"]}).warnings[-1]
