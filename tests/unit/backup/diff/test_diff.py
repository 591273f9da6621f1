# SPDX-License-Identifier: GPL-3.0-or-later
import base64
import json

import pytest
import yaml
from ansible_collections.knops.knative.plugins.module_utils._report.table import table
from pyrage import x25519

from tests.support.modules import fail, succeed
from tests.unit.report.manifests import ksvc, thing

OLD_VALUE, NEW_VALUE = "hunter2-old-value", "hunter2-new-value"
USES_LOGIN = {"envFrom": [{"secretRef": {"name": "login"}}]}


@pytest.fixture
def save(tmp_path):
    def saved(name, documents):
        (tmp_path / name).write_text(yaml.safe_dump_all(documents))
        return tmp_path / name

    return saved


@pytest.fixture
def diff(save):
    return lambda old, new, **more: succeed("kn_diff", before=save("a.yaml", old), after=save("b.yaml", new), **more)


def brief(result, kind):
    return [(c["change"], c["field"], c["before"], c["after"]) for c in result["changes"] if c["kind"] == kind]


def with_secret(**data):
    secret = thing("Secret", "shop/login", stringData=data)
    secret["metadata"]["annotations"] = {"deployer.example/original": json.dumps(data)}
    return [ksvc("shop/cart", **USES_LOGIN), secret]


def test_the_summary_says_what_went_and_what_moved(diff):
    result = diff([ksvc("pay/ledger"), ksvc("shop/catalog")], [ksvc("a/new"), ksvc("shop/catalog", "dev.local/app:2")])
    assert result["summary"] == "pay/ledger removed; shop/catalog :1 to :2; a/new added"
    assert result["changed"] is False
    image = ("changed", "spec.template.spec.containers[0].image", "dev.local/app:1", "dev.local/app:2")
    assert image in brief(result, "Service")
    assert 'shop/catalog: spec.template.spec.containers[0].image: "dev.local/app:1" -> "dev.local/app:2"' in table(
        result
    )


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("reg:5000/app", "reg:5000/app:2", ":latest to :2"),
        ("old.example/app:1", "new.example/app:1", "old.example/app:1 to new.example/app:1"),
        ("r.example/app@sha256:" + "a" * 64, "r.example/app@sha256:" + "b" * 64, "@aaaaaaaaaaaa to @bbbbbbbbbbbb"),
    ],
)
def test_images_are_named_briefly(diff, old, new, said):
    assert diff([ksvc("shop/cart", old)], [ksvc("shop/cart", new)])["summary"] == f"shop/cart {said}"


def test_a_setting_is_in_the_changes_and_its_value_not_in_the_summary(diff):
    result = diff(*([ksvc("shop/cart", env=[{"name": "MODE", "value": value}])] for value in ("slow", "fast")))
    assert brief(result, "Service") == [("changed", "spec.template.spec.containers[0].env[MODE].value", "slow", "fast")]
    assert result["summary"] == "shop/cart settings changed"


def test_traffic_is_compared_by_revision(diff):
    tagged = ksvc("shop/cart")
    tagged["spec"]["traffic"] = [{"latestRevision": True, "percent": 100, "tag": "live"}]
    result = diff([ksvc("shop/cart")], [tagged])
    assert brief(result, "Service") == [("changed", "traffic", "100% cart-00001", "100% cart-00001 (live)")]
    assert result["summary"] == "shop/cart traffic to 100% cart-00001 (live)"


@pytest.mark.parametrize("form", [{"format": "bundle"}, {"layout": "tree"}, {"format": "kn"}, {"format": "replay"}])
def test_another_format_is_no_change(save, tmp_path, form):
    before = save("a.yaml", [ksvc("shop/cart")])
    succeed("kn_convert", src=before, dest=tmp_path / "b", **form)
    result = succeed("kn_diff", before=before, after=tmp_path / "b")
    assert (result["changes"], result["summary"]) == ([], "nothing changed")


def test_an_empty_folder_holds_nothing_and_a_missing_one_is_an_error(save, tmp_path):
    (tmp_path / "empty").mkdir()
    after = save("b.yaml", [ksvc(f"shop/app{number:03}") for number in range(100)])
    result = succeed("kn_diff", before=tmp_path / "empty", after=after)
    assert [change["change"] for change in result["changes"]] == ["added"] * 100
    assert result["summary"].endswith("shop/app009 added; and 90 more")
    assert "Cannot read" in fail("kn_diff", before=tmp_path / "absent", after=after)["msg"]


def test_a_name_may_be_on_one_side_only_but_not_on_neither(diff, tmp_path):
    assert diff([ksvc("pay/ledger"), ksvc("shop/a")], [ksvc("shop/b")], names=["ledger"])["summary"] == (
        "pay/ledger removed"
    )
    assert "ledgr" in fail("kn_diff", before=tmp_path / "a.yaml", after=tmp_path / "b.yaml", names=["ledgr"])["msg"]


def test_a_service_that_leaves_the_selection_was_not_removed(diff):
    old, new = ksvc("shop/cart"), ksvc("shop/cart")
    old["metadata"]["labels"] = {"tier": "web"}
    result = diff([old], [new], label_selectors=["tier=web"])
    assert brief(result, "Service") == [("removed", "metadata.labels.tier", "web", None)]


def test_include_says_which_other_objects_are_compared(diff):
    sides = with_secret(password=OLD_VALUE), with_secret(password=NEW_VALUE)
    assert diff(*sides, include=["configmaps"])["changes"] == []
    assert diff(*sides, include=["secrets"])["summary"] == "Secret shop/login changed"


def test_plain_secrets_are_compared_and_hidden(diff):
    result = diff(with_secret(same="x", password=OLD_VALUE, gone=OLD_VALUE), with_secret(same="x", password=NEW_VALUE))
    assert [change for change in brief(result, "Secret") if change[1].startswith("data")] == [
        ("removed", "data.gone", "(hidden)", None),
        ("changed", "data.password", "(hidden)", "(hidden)"),
    ]
    for value in (OLD_VALUE, NEW_VALUE):
        assert value not in json.dumps(result)
        assert base64.b64encode(value.encode()).decode() not in json.dumps(result)


def test_only_the_key_tells_a_new_seal_from_a_new_value(save, tmp_path):
    identity, sides = x25519.Identity.generate(), {}
    for side, value in (("before", OLD_VALUE), ("after", NEW_VALUE)):
        secret = thing("Secret", "shop/login", stringData={"same": "x", "password": value})
        src, sides[side] = save(f"{side}-plain.yaml", [ksvc("shop/cart", **USES_LOGIN), secret]), tmp_path / side
        succeed("kn_convert", src=src, dest=sides[side], recipients=[identity.to_public()])
    blind = succeed("kn_diff", **sides)
    assert brief(blind, "Secret") == [("resealed", f"data.{k}", "(hidden)", "(hidden)") for k in ("password", "same")]
    assert blind["summary"] == "Secret shop/login resealed"
    seeing = succeed("kn_diff", **sides, identity=identity)
    assert brief(seeing, "Secret") == [("changed", "data.password", "(hidden)", "(hidden)")]
    assert succeed("kn_diff", before=sides["before"], after=sides["before"])["changes"] == []
