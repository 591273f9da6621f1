# SPDX-License-Identifier: GPL-3.0-or-later
"""What is written, and what is never touched."""

import errno
import gzip
import json
import os
import subprocess

import pytest
import yaml
from ansible_collections.knops.knative.plugins.module_utils._backup.formats import native
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.read import read_bundle
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.write import (
    check_dest,
    previous,
    write_bundle,
)
from ansible_collections.knops.knative.plugins.module_utils._backup.selection import Selection
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError

from tests.fixtures.objects import (
    KNATIVE,
    USES_BOTH,
    as_list,
    as_yaml,
    bundle_of,
    config_map,
    deployed,
    digest,
    service,
    shop,
    to,
)

EVERYTHING = Selection()


def write(bundle, dest, format="bundle", layout="file", selection=EVERYTHING, check_mode=False, **more):
    check_dest(str(dest), format=format, layout=layout)
    return write_bundle(
        bundle, str(dest), format=format, layout=layout, selection=selection, check_mode=check_mode, **more
    )


def tree(bundle, dest, **options):
    return write(bundle, dest, layout="tree", **options)


def inodes(folder):
    """A file that is written gets a new one."""
    return {str(path.relative_to(folder)): path.stat().st_ino for path in folder.rglob("*") if path.is_file()}


def without_secrets(objects):
    return bundle_of([obj for obj in objects if obj["kind"] != "Secret"])


@pytest.mark.parametrize(
    ("format", "name"),
    [*((format, "b.yaml") for format in ("bundle", "kn", "replay")), ("bundle", "b.json.gz"), ("kn", "b.json")],
)
def test_a_file_is_private_and_written_only_when_it_changes(tmp_path, format, name):
    dest = tmp_path / "new" / name
    assert write(bundle_of(deployed()), dest, format, check_mode=True) and not list(tmp_path.iterdir())
    assert write(bundle_of(deployed()), dest, format)
    first = inodes(tmp_path)
    assert dest.stat().st_mode & 0o777 == 0o600 and list(first) == [f"new/{name}"]
    assert not write(bundle_of(deployed()), dest, format) and inodes(tmp_path) == first
    assert write(bundle_of(deployed(generations=(1, 5))), dest, format)
    assert [revision.name for revision in previous(str(dest)).workloads[0].revisions] == ["cart-00001", "cart-00005"]


def test_the_ending_chooses_json_and_gzip(tmp_path):
    write(bundle_of(deployed()), tmp_path / "b.json.gz")
    assert json.loads(gzip.decompress((tmp_path / "b.json.gz").read_bytes())) == native.to_document(
        bundle_of(deployed())
    )


@pytest.mark.parametrize("format", ["bundle", "kn", "replay"])
@pytest.mark.parametrize("content", ["my notes", "\0\1", as_yaml(as_list(deployed())), "a: [", "- 1"], ids=range(5))
def test_a_file_of_the_user_is_never_replaced(tmp_path, format, content):
    (tmp_path / "b.yaml").write_text(content)
    with pytest.raises(KnopsError, match=r"b\.yaml exists and is not a file that this collection wrote"):
        write(bundle_of(deployed()), tmp_path / "b.yaml", format)
    assert (tmp_path / "b.yaml").read_text() == content


def test_a_backup_is_not_replaced_by_a_format_that_keeps_less_nor_a_newer_one_by_ours(tmp_path):
    dest = tmp_path / "b.yaml"
    write(bundle_of(deployed()), dest)
    with pytest.raises(KnopsError, match="has format bundle, not replay"):
        write(bundle_of(deployed()), dest, "replay")
    dest.write_text(dest.read_text().replace("knops.knative/v1", "knops.knative/v2"))
    with pytest.raises(KnopsError, match=r"format knops\.knative/v2"):
        write(bundle_of(deployed()), dest)


@pytest.mark.parametrize("damage", [lambda text: "", lambda text: text[:300], lambda text: text.split("\n", 2)[2]])
def test_an_empty_file_and_a_backup_that_was_cut_or_lost_its_header_are_replaced(tmp_path, damage):
    dest = tmp_path / "b.yaml"
    write(bundle_of(deployed()), dest)
    dest.write_text(damage(dest.read_text()))
    assert write(bundle_of(deployed()), dest) and read_bundle(str(dest)) == bundle_of(deployed())


@pytest.mark.parametrize(
    ("dest", "format", "layout", "said"),
    [
        (".", "bundle", "file", "set layout to tree"),
        ("new/", "bundle", "file", "set layout to tree"),
        ("file", "bundle", "tree", "is not a folder"),
        ("file/a/b.yaml", "bundle", "file", "is not a folder"),
        ("b.tar.gz", "bundle", "file", "names an archive"),
        ("b.json", "replay", "file", "needs its comments"),
    ],
)
def test_a_dest_that_cannot_work_is_refused_before_any_work(tmp_path, dest, format, layout, said):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(KnopsError, match=said):
        check_dest(f"{tmp_path}/{dest}", format=format, layout=layout)


def test_a_full_disk_leaves_the_old_backup_and_nothing_else(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write(bundle_of(deployed()), tmp_path / "b.yaml")
    before = inodes(tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(KnopsError, match="No space left"):
        write(bundle_of(shop()), tmp_path / "b.yaml")
    assert inodes(tmp_path) == before and read_bundle(str(tmp_path / "b.yaml")) == bundle_of(deployed())


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "latest.yaml").symlink_to("monday.yaml")
    write(bundle_of(deployed()), tmp_path / "latest.yaml")
    assert (tmp_path / "latest.yaml").is_symlink() and previous(str(tmp_path / "monday.yaml")) == bundle_of(deployed())


def test_previous_is_none_where_nothing_is_readable(tmp_path):
    (tmp_path / "notes.yaml").write_text("[")
    assert [previous(str(tmp_path / name)) for name in ("gone", "notes.yaml", ".")] == [None] * 3


def test_a_tree_has_one_whole_backup_for_each_service(tmp_path):
    assert tree(without_secrets(shop()), tmp_path)
    assert sorted(inodes(tmp_path)) == ["shop/cart.yaml", "shop/pay.yaml"]
    assert read_bundle(str(tmp_path)) == previous(str(tmp_path)) == without_secrets(shop())
    assert [obj["kind"] for obj in read_bundle(str(tmp_path / "shop/pay.yaml")).objects] == [
        "ConfigMap",
        "Broker",
        "Trigger",
    ]


@pytest.mark.parametrize("format", ["bundle", "kn", "replay"])
def test_a_tree_touches_what_changed_and_removes_what_is_gone(tmp_path, format):
    tree(bundle_of(deployed("a"), deployed("b"), deployed("c")), tmp_path, format=format)
    before = inodes(tmp_path)
    later = bundle_of(deployed("a"), deployed("b", generations=(1, 4)))
    assert tree(later, tmp_path, format=format, check_mode=True) and inodes(tmp_path) == before
    assert tree(later, tmp_path, format=format)
    assert {name: inode == before[name] for name, inode in inodes(tmp_path).items()} == {
        "shop/a.yaml": True,
        "shop/b.yaml": False,
    }
    assert not tree(later, tmp_path, format=format)


@pytest.mark.parametrize(
    ("params", "left"),
    [
        ({}, []),
        ({"namespaces": ["shop"]}, ["lab/a"]),
        ({"names": ["a*"]}, ["shop/b"]),
        ({"exclude": ["a"]}, ["lab/a", "shop/a"]),
        ({"label_selectors": ["tier=back"]}, ["lab/a", "shop/a"]),
        ({"query": "metadata.namespace == 'lab'"}, ["shop/a", "shop/b"]),
        ({"query": "contains(status.url, 'a')"}, ["lab/a", "shop/a", "shop/b"]),
    ],
)
def test_a_tree_removes_only_within_the_selection(tmp_path, params, left):
    tree(bundle_of(deployed("a"), deployed("b", labels={"tier": "back"}), deployed("a", "lab")), tmp_path)
    tree(bundle_of(), tmp_path, selection=Selection.from_params(params))
    assert sorted(inodes(tmp_path)) == [f"{name}.yaml" for name in left]


def test_a_tree_keeps_the_file_of_a_service_that_is_alive(tmp_path):
    both = bundle_of(deployed("a"), deployed("b"))
    tree(both, tmp_path)
    tree(bundle_of(), tmp_path, alive={both.workloads[0].key})
    assert list(inodes(tmp_path)) == ["shop/a.yaml"]


def test_a_tree_never_removes_another_file(tmp_path):
    tree(bundle_of(deployed("a")), tmp_path)
    ours = (tmp_path / "shop/a.yaml").read_text()
    write(bundle_of(deployed("kn")), tmp_path / "shop/kn.yaml", "kn")
    others = {"shop/a-copy.yaml": ours, "a.yaml": ours, "shop/b.yaml": as_yaml(service("b")), "shop/c.yaml": ours[:400]}
    for name, content in others.items():
        (tmp_path / name).write_text(content)
    tree(empty := bundle_of(), tmp_path)
    assert sorted(inodes(tmp_path)) == sorted([*others, "shop/kn.yaml"])
    assert len(empty.warnings) == 1 and "c.yaml" in empty.warnings[0]


def test_a_tree_writes_nothing_if_one_file_is_the_users(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/pay.yaml").write_text(as_yaml(service("pay")))
    with pytest.raises(KnopsError, match=r"pay\.yaml exists"):
        tree(bundle_of(shop()), tmp_path)
    assert list(inodes(tmp_path)) == ["shop/pay.yaml"]


def test_a_tree_stays_restorable_when_one_service_brings_news_of_a_shared_object(tmp_path):
    tree(bundle_of(deployed("a", container=USES_BOTH), deployed("b", container=USES_BOTH), config_map()), tmp_path)
    later = bundle_of(deployed("a", container=USES_BOTH), config_map(colour="red"))
    tree(later, tmp_path, selection=Selection(names=["a"]))
    whole = read_bundle(str(tmp_path))
    assert (len(whole.workloads), whole.objects) == (2, [config_map(colour="red")])


@pytest.mark.parametrize("format", ["kn", "replay"])
def test_other_formats_read_back_with_the_same_names_digests_and_split(tmp_path, format):
    bundle = bundle_of(deployed(generations=(3, 7, 200)), deployed("cart", "lab"))
    tree(bundle, tmp_path, format=format)
    for before, after in zip(bundle.workloads, read_bundle(str(tmp_path)).workloads, strict=True):
        assert (after.key, after.targets, after.traffic) == (before.key, before.targets, before.traffic)
        assert [(r.name, r.generation, [r.spec["containers"][0]["image"]], r.labels) for r in after.revisions] == [
            (r.name, r.generation, r.digests, r.labels) for r in before.revisions
        ]


def written(tmp_path, bundle, format):
    write(bundle, tmp_path / "b.yaml", format)
    return yaml.safe_load((tmp_path / "b.yaml").read_text())


def test_a_kn_file_names_its_template_and_leaves_no_revision_for_a_later_deploy_to_reuse(tmp_path):
    bundle = bundle_of(deployed(container=USES_BOTH), config_map())
    spec = written(tmp_path, bundle, "kn")["spec"]
    assert spec["service"]["metadata"] == {"name": "cart"}
    assert spec["service"]["spec"]["template"]["metadata"] == {"name": "cart-00003"}
    assert [obj["metadata"]["name"] for obj in spec["revisions"]] == ["cart-00001", "cart-00002"]
    assert all(KNATIVE + "configurationGeneration" not in obj["metadata"]["labels"] for obj in spec["revisions"])
    assert "no room for ConfigMap shop/settings" in bundle.warnings[0]


def test_a_kn_file_pins_the_traffic_that_a_broken_latest_revision_would_get(tmp_path):
    bundle = bundle_of(deployed())
    bundle.workloads[0].latest_ready = "cart-00002"
    traffic = written(tmp_path, bundle, "kn")["spec"]["service"]["spec"]["traffic"]
    assert traffic == [to("cart-00001", 70, "stable"), to("cart-00002", 30)]


def test_a_kn_file_holds_one_service(tmp_path):
    with pytest.raises(KnopsError, match="2 are selected: select one, or set layout to tree"):
        write(bundle_of(shop()), tmp_path / "b.yaml", "kn")


@pytest.mark.parametrize("format", ["kn", "replay"])
def test_a_private_tag_is_not_written_where_it_would_become_public(tmp_path, format):
    bundle = bundle_of(deployed())
    bundle.workloads[0].private_tags = ["stable"]
    with pytest.raises(KnopsError, match="'stable' is private"):
        write(bundle, tmp_path / "b.yaml", format)


def test_replay_has_a_named_and_pinned_step_for_each_revision_and_no_other_split(tmp_path):
    items = written(tmp_path, bundle_of(deployed(container=USES_BOTH), config_map()), "replay")["items"]
    assert [item["kind"] for item in items] == ["ConfigMap", *["Service"] * 4]
    assert [item["metadata"].get("labels", {}).get("knops.knative/step") for item in items] == [*"0123", None]
    for number, item in zip((1, 2, 3, 3), items[1:], strict=True):
        template = item["spec"]["template"]
        assert template["metadata"]["name"] == f"cart-0000{number}"
        assert template["spec"]["containers"][0]["image"] == f"old.example/team/app@{digest(number)}"
    by_name = [to("cart-00001", 70, "stable"), to("cart-00003", 30)]
    final = [to("cart-00001", 70, "stable"), to(None, 30)]
    assert [item["spec"]["traffic"] for item in items[1:]] == [by_name, [*by_name, to("cart-00002", 0)], by_name, final]


@pytest.mark.parametrize(
    ("objects", "steps"),
    [
        (deployed(generations=(1,)), 0),
        (deployed(traffic=[to("cart-00001", 100)]), 2),
        ([*deployed(container=USES_BOTH), config_map()], 3),
    ],
)
def test_the_header_of_a_replay_applies_each_item_once_and_waits_between_steps(tmp_path, objects, steps):
    items = written(tmp_path, bundle_of(objects), "replay")["items"]
    script = [line[1:] for line in (tmp_path / "b.yaml").read_text().splitlines() if line.startswith("#   ")]
    kubectl = 'kubectl() { if [ "$1" = wait ]; then cat; echo wait; else echo "$5"; fi; }'
    calls = subprocess.run(["sh", "-c", "\n".join([kubectl, *script])], capture_output=True, text=True, check=True)
    expected = ["knops.knative/step=0"] if items[0]["kind"] == "ConfigMap" else []
    expected += [call for step in range(1, steps + 1) for call in (f"knops.knative/step={step}", "wait")]
    assert calls.stdout.split() == [*expected, "!knops.knative/step"]
    assert sum(item["kind"] == "Service" for item in items) == steps + 1
