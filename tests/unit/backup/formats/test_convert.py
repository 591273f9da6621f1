# SPDX-License-Identifier: GPL-3.0-or-later
"""kn_convert, from its options to its files."""

import json

import pyrage
import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.read import read_bundle
from ansible_collections.knops.knative.plugins.module_utils._backup.sealing import unseal

from tests.fixtures.objects import ENCODED, PASSWORD, as_tar, as_yaml, deployed, shop, velero_members
from tests.support.modules import fail, succeed

MINE, YOURS = (pyrage.x25519.Identity.generate() for _ in range(2))


@pytest.fixture
def archive(save):
    return save(as_tar(velero_members(shop())), "velero.tar.gz")


def passwords(path, identity=None):
    bundle = unseal(read_bundle(str(path)), identity and str(identity))
    return [obj["data"]["password"] for obj in bundle.objects if obj["kind"] == "Secret"]


@pytest.mark.parametrize("layout", ["file", "tree"])
@pytest.mark.parametrize("format", ["bundle", "kn", "replay"])
def test_it_selects_transforms_and_changes_nothing_the_second_time(archive, tmp_path, format, layout):
    dest = tmp_path / "out"
    options = {
        "src": archive,
        "dest": dest,
        "format": format,
        "layout": layout,
        "names": ["pay"],
        "namespace_map": {"shop": "new"},
    }
    assert succeed("kn_convert", check_mode=True, **options)["changed"] and not dest.exists()
    result = succeed("kn_convert", **options)
    assert [(entry["namespace"], entry["revisions"]) for entry in result["services"]] == [
        ("new", ["pay-00004", "pay-00009"])
    ]
    assert [workload.title for workload in read_bundle(str(dest)).workloads] == ["new/pay"]
    assert result["changed"] and not succeed("kn_convert", **options)["changed"]


def test_plain_secrets_are_written_only_when_asked_for(archive, tmp_path):
    result = succeed("kn_convert", src=archive, dest=tmp_path / "out")
    assert any("Left out Secret shop/login" in warning for warning in result["warnings"])
    assert passwords(tmp_path / "out") == []
    result = succeed("kn_convert", src=archive, dest=tmp_path / "out", plaintext_secrets=True)
    assert passwords(tmp_path / "out") == [ENCODED]
    assert ENCODED not in json.dumps(result) and PASSWORD not in json.dumps(result)


@pytest.mark.parametrize("layout", ["file", "tree"])
def test_sealing_stands_until_the_source_is_edited_even_with_its_resource_version_left(save, tmp_path, layout):
    options = {
        "src": save(as_yaml(*shop())),
        "dest": tmp_path / "out",
        "layout": layout,
        "recipients": [str(MINE.to_public())],
    }
    assert succeed("kn_convert", **options)["changed"] and not succeed("kn_convert", **options)["changed"]
    save(as_yaml(*shop()).replace(ENCODED, "bmV3"))
    assert succeed("kn_convert", **options)["changed"]
    assert passwords(tmp_path / "out", MINE) == ["bmV3"]


def test_sealed_secrets_pass_through_or_are_sealed_for_someone_else(archive, tmp_path):
    succeed("kn_convert", src=archive, dest=tmp_path / "mine", recipients=[str(MINE.to_public())])
    succeed("kn_convert", src=tmp_path / "mine", dest=tmp_path / "tree", layout="tree")
    assert passwords(tmp_path / "tree", MINE) == [ENCODED]
    options = {"src": tmp_path / "mine", "dest": tmp_path / "yours", "recipients": [str(YOURS.to_public())]}
    assert "set identity" in fail("kn_convert", **options)["msg"] and not (tmp_path / "yours").exists()
    succeed("kn_convert", **options, identity=str(MINE))
    assert passwords(tmp_path / "yours", YOURS) == [ENCODED]
    result = succeed("kn_convert", src=tmp_path / "mine", dest=tmp_path / "replay", format="replay")
    assert any("cannot apply a sealed Secret" in warning for warning in result["warnings"])


def test_converting_into_a_tree_removes_no_other_service(save, tmp_path):
    for name in ("a", "b"):
        succeed("kn_convert", src=save(as_yaml(*deployed(name))), dest=tmp_path / "out", layout="tree")
    assert [workload.name for workload in read_bundle(str(tmp_path / "out")).workloads] == ["a", "b"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"names": ["carts"]}, "No Service named carts"),
        ({"names": ["x*"]}, "No Service of"),
        ({"recipients": ["me"]}, "is not an age public key"),
        ({"recipients": ["me"], "plaintext_secrets": True}, "exclude each other"),
        ({"recipients": ["me"], "format": "replay"}, "cannot hold sealed Secrets"),
        ({"format": "kn"}, "holds one Service"),
    ],
)
def test_nothing_is_written_after_an_error(archive, tmp_path, options, said):
    assert said in fail("kn_convert", src=archive, dest=tmp_path / "out", **options)["msg"]
    assert not (tmp_path / "out").exists()


def test_it_does_not_write_into_what_it_reads(archive, tmp_path):
    for src, dest in ((archive, archive), (tmp_path, tmp_path / "out.yaml")):
        assert "is src or lies in it" in fail("kn_convert", src=src, dest=dest)["msg"]


@pytest.mark.parametrize("change", [{"stringData": {"password": "new"}}, {"data": {"password": "bmV3"}}])
def test_a_patch_on_a_sealed_secret_is_sealed_too_or_refused(archive, tmp_path, change):
    mine = [str(MINE.to_public())]
    succeed("kn_convert", src=archive, dest=tmp_path / "mine", recipients=mine)
    options = {"src": tmp_path / "mine", "dest": tmp_path / "out", "patches": [{"kind": "Secret", "merge": change}]}
    assert "give identity" in fail("kn_convert", **options)["msg"] and not (tmp_path / "out").exists()
    succeed("kn_convert", **options, identity=str(MINE), recipients=mine)
    assert passwords(tmp_path / "out", MINE) == ["bmV3"] and "password: bmV3" not in (tmp_path / "out").read_text()


@pytest.mark.parametrize(("module", "option"), [("kn_convert", "src"), ("kn_convert", "dest"), ("kn_export", "dest")])
def test_a_path_that_cannot_exist_is_refused(archive, tmp_path, module, option):
    options = {"src": archive, "dest": tmp_path / "out"} if module == "kn_convert" else {}
    assert "no path can have" in fail(module, **options | {option: f"{tmp_path}/a\0b"})["msg"]
