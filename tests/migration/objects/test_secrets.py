# SPDX-License-Identifier: GPL-3.0-or-later
"""Secrets move only when asked for, sealed in a file, and their values show nowhere."""

import pytest
from pyrage import x25519

from tests.shop import CARD_KEY, encode, secret_forms
from tests.support import modules
from tests.support.move import outcomes, thing


@pytest.fixture(autouse=True)
def paying(source, namespace):
    source.create(thing("Secret", "payments", stringData={"KEY": CARD_KEY}), namespace)
    source.deploy(namespace, "app", "dev.local/app:1", container={"envFrom": [{"secretRef": {"name": "payments"}}]})


def assert_clean(*texts):
    assert [form for form in secret_forms() for text in texts if form in str(text)] == []


def test_a_sealed_backup_is_stable_and_opens_only_with_its_key(source, target, namespace, move):
    key = x25519.Identity.generate()
    options = {"include": ["secrets"], "recipients": [str(key.to_public())]}
    backup = move.backup(**options)
    export = {"kubeconfig": source.kubeconfig, "namespaces": [namespace], "dest": backup, **options}

    assert not modules.succeed("kn_export", **export)["changed"]
    refusals = [move.refused(src=backup), move.refused(src=backup, identity=str(x25519.Identity.generate()))]
    result = move.run(src=backup, identity=str(key), diff=True)

    assert ["identity" in message for message in refusals] == [True, True]
    assert target.get("Secret", namespace, "payments")["data"] == {"KEY": encode(CARD_KEY)}
    assert_clean(backup.read_text(), result, refusals)
    move.assert_settled(src=backup, identity=str(key))
    source.patch("Secret", namespace, "payments", {"stringData": {"KEY": "rotated"}})
    assert modules.succeed("kn_export", **export)["changed"]


def test_secrets_are_not_written_plain_unless_that_is_asked_for(source, namespace, move):
    export = {"kubeconfig": source.kubeconfig, "namespaces": [namespace], "include": ["all"]}

    assert "recipients" in modules.fail("kn_export", dest=move.folder / "plain.yaml", **export)["msg"]
    assert "never returned" in modules.fail("kn_export", plaintext_secrets=True, **export)["msg"]
    assert not (move.folder / "plain.yaml").exists()
    assert_clean(move.backup().read_text())
    assert encode(CARD_KEY) in move.backup(include=["all"], plaintext_secrets=True).read_text()


def test_a_secret_that_differs_shows_only_its_keys(target, namespace, move):
    target.ensure_namespace(namespace)
    target.create(thing("Secret", "payments", stringData={"KEY": CARD_KEY + "-old"}), namespace)
    options, report = {"include": ["secrets"]}, move.folder / "report.html"

    refusal, differences = move.refused(**options), move.differences(**options)
    result = move.run(overwrite=True, diff=True, report=report, **options)

    assert "data.KEY" in refusal
    assert "data.KEY" in [difference["field"] for difference in differences]
    assert 'data.KEY: "(hidden)" -> "(hidden)"' in result["diff"]["prepared"]
    assert outcomes(result, "objects") == {"payments": "updated"}
    assert_clean(refusal, differences, result, report.read_text())
