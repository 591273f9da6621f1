# SPDX-License-Identifier: GPL-3.0-or-later
"""What a backup says that it covers stays true, whatever happens to it. And what else a backup carries."""

import errno
import json
import os
from dataclasses import replace

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.formats import native
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.read import read_bundle
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.render import render
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.write import write_bundle
from ansible_collections.knops.knative.plugins.module_utils._backup.selection import Selection
from ansible_collections.knops.knative.plugins.module_utils._backup.transform.apply import transform
from ansible_collections.knops.knative.plugins.module_utils._core.bundle import Coverage
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError

from tests.fixtures.objects import USES_BOTH, bundle_of, config_map, deployed, thing
from tests.support.modules import succeed

SHOP = Coverage(("shop",), exclude=("old",), include=("configmaps",), left_out=("shop/old",))
DEPLOYED_BY = {"lastApplied": {"spec": {"traffic": None}}, "managedFields": [{"fieldsV1": {'k:{"a":1}': {".": {}}}}]}
FURTHER = [
    thing("v1", "Service", "a", spec={"selector": {"app": "a"}}),
    thing("example.dev/v1", "Trigger", "t", spec={"broker": 1, "ref": "main", "channel": "stable"}),
    thing("rbac.authorization.k8s.io/v1", "Role", "system:Reader", metadata={"ownerReferences": [{"name": "a"}]}),
]


def exported(names="ab", coverage=SHOP, further=(), colour="teal"):
    namespace = thing("v1", "Namespace", "shop", None)
    bundle = bundle_of(*(deployed(name, container=USES_BOTH) for name in names), config_map(colour=colour), namespace)
    bundle.objects += further
    bundle.sort()
    return replace(bundle, coverage=coverage, namespace_annotations={"shop": {"owner": "team-a"}})


def write(bundle, dest, layout="tree", **selection):
    chosen = Selection.from_params(selection)
    return write_bundle(bundle, str(dest), format="bundle", layout=layout, selection=chosen, check_mode=False)


def coverage(path):
    return read_bundle(str(path)).coverage


@pytest.mark.parametrize("layout", ["file", "tree"])
def test_everything_comes_back_and_the_bytes_stand(tmp_path, layout):
    bundle = exported(further=FURTHER)
    for obj in (bundle.workloads[0].manifest, bundle.objects[0]):
        obj["metadata"]["deployedBy"] = DEPLOYED_BY
    assert write(bundle, tmp_path / "b", layout)
    assert read_bundle(str(tmp_path / "b")) == bundle
    assert not write(read_bundle(str(tmp_path / "b")), tmp_path / "b", layout)


def test_a_partial_backup_says_so_whenever_it_is_read(tmp_path):
    for layout in ("file", "tree"):
        write(exported(coverage=replace(SHOP, unread=("Triggers in shop",))), tmp_path / layout, layout)
        assert "could not read: Triggers in shop" in read_bundle(str(tmp_path / layout)).warnings[0]


def test_a_tree_does_not_cover_a_service_whose_file_is_missing_and_a_part_covers_nothing(tmp_path):
    write(exported(), tmp_path)
    assert (coverage(tmp_path / "shop"), coverage(tmp_path / "shop/a.yaml")) == (None, None)
    (tmp_path / "shop/b.yaml").unlink()
    assert coverage(tmp_path).left_out == ("shop/b", "shop/old")
    (tmp_path / ".knops-index.json").write_text("<<<<<<< HEAD")
    assert coverage(tmp_path) is None


def test_an_edited_backup_covers_only_what_it_still_holds():
    document = native.to_document(exported())
    edited = native.from_document(document | {"services": document["services"][1:], "objects": []}, "bundle").coverage
    assert edited.left_out == ("shop/a", "shop/old") and "ConfigMap shop/settings" in edited.unread[0]
    moved = json.loads(json.dumps(document).replace('"namespace": "shop"', '"namespace": "lab"'))
    assert native.from_document(moved, "bundle").coverage is None


def test_two_backups_together_cover_nothing(tmp_path):
    for name in "ab":
        write(exported(name, Coverage(names=(name,))), tmp_path / f"{name}.yaml", "file")
    assert coverage(tmp_path) is None


def test_a_tree_of_several_selections_covers_nothing_and_settles(tmp_path):
    def export(name):
        return write(exported(name, Coverage(names=(name,))), tmp_path, names=[name])

    assert export("a") and coverage(tmp_path).names == ("a",)
    assert export("b") and coverage(tmp_path) is None
    assert not export("a") and not export("b")
    assert write(exported(), tmp_path) and coverage(tmp_path) == SHOP


def test_a_tree_drops_a_further_object_only_where_the_export_looked_for_its_kind(tmp_path):
    def kinds_after(**looked):
        write(exported(coverage=replace(SHOP, **looked)), tmp_path)
        return [obj["kind"] for obj in read_bundle(str(tmp_path)).objects if obj["kind"] != "ConfigMap"]

    write(exported(coverage=replace(SHOP, include_kinds=("Role", "Service")), further=FURTHER[::2]), tmp_path)
    assert kinds_after() == kinds_after(include_kinds=("Role",), unread=("Roles",)) == ["Service", "Role"]
    assert kinds_after(include_kinds=("Role",)) == ["Service"]
    assert kinds_after(include_kinds=("Service",)) == [] and not (tmp_path / "shop/_objects.yaml").exists()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, SHOP),
        ({"image_map": {"old.example": "new.example"}}, SHOP),
        ({"names": ["a"]}, None),
        ({"namespace_map": {"shop": "lab"}}, None),
        ({"patches": [{"merge": {"metadata": {"labels": {"tier": "back"}}}}]}, None),
    ],
)
def test_a_conversion_keeps_the_coverage_only_where_it_still_holds(tmp_path, options, expected):
    write(exported(), tmp_path / "in.yaml", "file")
    succeed("kn_convert", src=tmp_path / "in.yaml", dest=tmp_path / "out", layout="tree", **options)
    assert coverage(tmp_path / "out") == expected


def test_who_deployed_it_passes_through_patches_and_stays_out_of_other_tools_files():
    bundle = exported("a")
    for obj in (bundle.workloads[0].manifest, bundle.objects[0]):
        obj["metadata"] |= {"deployedBy": DEPLOYED_BY, "ownerReferences": [{"name": "x"}]}
    operation = {"op": "replace", "path": "/metadata", "value": {"name": "a", "namespace": "shop"}}
    patches = [{"json_patch": [operation]}, {"kind": "ConfigMap", "merge": {"data": {"a": "b"}}}]
    patched = transform(bundle, {"patches": patches}, "")
    assert patched.workloads[0].manifest["metadata"]["deployedBy"] == DEPLOYED_BY
    assert patched.objects[0]["metadata"]["deployedBy"] == DEPLOYED_BY
    for format in ("kn", "replay"):
        written = render(bundle, format, "", [])
        assert b"deployedBy" not in written and b"ownerReferences" not in written


@pytest.mark.parametrize("room", [0, 1, 2])
def test_a_disk_that_fills_in_mid_tree_leaves_the_old_tree_whole(tmp_path, monkeypatch, room):
    write(exported("abc"), tmp_path)
    before, left = sorted(tmp_path.rglob("*")), iter(range(room))

    def fsync(_descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(KnopsError, match=r"No space left.*make room"):
        write(exported(colour="red"), tmp_path)
    assert sorted(tmp_path.rglob("*")) == before and read_bundle(str(tmp_path)) == exported("abc")
