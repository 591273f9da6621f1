# SPDX-License-Identifier: GPL-3.0-or-later
import base64
import copy
import sys

import pyrage
import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.render import render
from ansible_collections.knops.knative.plugins.module_utils._backup.sealing import check_recipients, seal, unseal
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.fixtures.objects import ENCODED, PASSWORD, USES_BOTH, bundle_of, config_map, deployed, secret
from tests.support.modules import succeed

MINE, YOURS = (pyrage.x25519.Identity.generate() for _ in range(2))
ME, YOU = str(MINE.to_public()), str(YOURS.to_public())
BINARY = base64.b64encode(bytes(range(256))).decode()


def plain(version="7", **data):
    return bundle_of(
        deployed(), config_map(), secret(version=version, **(data or {"password": ENCODED, "b": BINARY, "e": ""}))
    )


def ciphertext(bundle):
    return bundle.objects[1]["sealedData"]


def test_a_sealed_file_holds_no_value_and_each_recipient_opens_it(read):
    before = plain()
    written = render(seal(before, [ME, YOU], None), "bundle", "", []).decode()
    assert before == plain()
    assert PASSWORD not in written and ENCODED not in written and "colour: teal" in written
    assert unseal(read(written), str(MINE)) == unseal(read(written), str(YOURS)) == plain()


def test_a_value_is_an_ordinary_age_file():
    value = ciphertext(seal(plain(), [ME], None))["password"]
    assert pyrage.decrypt(base64.b64decode(value), [MINE]) == PASSWORD.encode()


def test_an_unchanged_secret_keeps_its_ciphertext_whatever_the_order_of_recipients():
    first = seal(plain(), [ME, YOU], None)
    assert seal(plain(), [YOU, f" {ME}\n", YOU], first) == first != seal(plain(), [ME, YOU], None)


def test_a_new_version_is_sealed_anew():
    first = seal(plain(password="b2xk"), [ME], None)
    second = seal(plain("8", password="bmV3"), [ME], first)
    assert unseal(second, str(MINE)).objects[1]["data"] == {"password": "bmV3"}


def test_a_secret_without_a_version_is_never_taken_for_unchanged():
    first = seal(plain("", password="b2xk"), [ME], None)
    second = seal(plain("", password="bmV3"), [ME], first)
    assert unseal(second, str(MINE)).objects[1]["data"] == {"password": "bmV3"}


def test_a_recipient_who_is_removed_can_no_longer_open_it():
    second = seal(plain(), [ME], seal(plain(), [ME, YOU], None))
    with pytest.raises(KnopsError, match=f"does not open Secret shop/login, which is sealed for {ME}"):
        unseal(second, str(YOURS))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_identity_may_be_a_key_file_with_comments_and_several_keys(tmp_path, encoding):
    (tmp_path / "key").write_text(f"# public key: {YOU}\r\n{YOURS}\r\n\r\n{MINE}\r\n", encoding)
    assert unseal(seal(plain(), [ME], None), str(tmp_path / "key")) == plain()


def test_ssh_keys_work_too():
    key = Ed25519PrivateKey.generate()
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
    )
    public = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    assert unseal(seal(plain(), [public.decode() + " me@home"], None), private.decode()) == plain()


@pytest.mark.parametrize(
    ("identity", "said"),
    [
        (None, "set identity"),
        (" ", "set identity"),
        (str(MINE)[:-3], "damaged"),
        (str(MINE)[4:], "neither an age private key nor a file"),
        (ME, "is a public key"),
        (__file__, "holds no age private key"),
    ],
    ids=["none", "blank", "cut", "headless", "public", "other file"],
)
def test_a_bad_identity_is_named_and_not_repeated(identity, said):
    with pytest.raises(KnopsError, match=said) as caught:
        unseal(seal(plain(), [ME], None), identity)
    assert str(MINE)[20:40] not in str(caught.value)


@pytest.mark.parametrize("keep", [0, 40, -1])
def test_a_damaged_value_is_named(keep):
    damaged = copy.deepcopy(seal(plain(), [ME], None))
    ciphertext(damaged)["b"] = base64.b64encode(base64.b64decode(ciphertext(damaged)["b"])[:keep]).decode()
    with pytest.raises(KnopsError, match="value 'b' of Secret shop/login is damaged"):
        unseal(damaged, str(MINE))


@pytest.mark.parametrize(
    ("recipient", "said"),
    [(str(MINE), "is a private key"), (ME[:-1], "is not an age public key"), ("ssh-rsa x", "is not an age")],
    ids=["private", "cut", "ssh"],
)
def test_a_bad_recipient_is_named_by_its_place(recipient, said):
    with pytest.raises(KnopsError, match=rf"recipients\[1\] {said}") as caught:
        check_recipients([ME, recipient])
    assert recipient not in str(caught.value)


def test_pyrage_is_needed_only_for_secrets(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrage", None)
    assert unseal(plain(), None) == plain()
    assert seal(bundle_of(deployed()), [ME], None) == bundle_of(deployed())
    with pytest.raises(KnopsError, match="pip install pyrage"):
        seal(plain(), [ME], None)


def annotated(**annotations):
    login = secret()
    login["metadata"]["annotations"] = annotations
    return bundle_of(deployed(container=USES_BOTH), config_map(), login)


def test_annotations_are_sealed_but_for_those_that_a_selection_needs(read):
    before = annotated(copy=PASSWORD, **{"meta.helm.sh/release-name": "shop"})
    sealed = seal(before, [ME], None)
    written = render(sealed, "bundle", "", []).decode()

    assert PASSWORD not in written and "meta.helm.sh/release-name: shop" in written
    assert unseal(read(written), str(MINE)) == before
    assert seal(before, [ME], sealed) == sealed


def test_a_backup_with_plain_annotations_gets_them_sealed_though_its_secret_is_unchanged():
    old = seal(annotated(), [ME], None)
    old.objects[1]["metadata"]["annotations"] = {"copy": PASSWORD}

    assert PASSWORD.encode() not in render(seal(annotated(copy=PASSWORD), [ME], old), "bundle", "", [])


def test_a_patch_changes_and_removes_sealed_annotations_without_the_key(save, read, tmp_path):
    src = save(render(seal(annotated(kept=PASSWORD, gone="1", other="2"), [ME], None), "bundle", "", []))
    patch = {"kind": "Secret", "merge": {"metadata": {"annotations": {"gone": None, "other": "3"}}}}

    succeed("kn_convert", src=src, dest=tmp_path / "out.yaml", patches=[patch])

    opened = unseal(read((tmp_path / "out.yaml").read_text()), str(MINE))
    assert opened.objects[1]["metadata"]["annotations"] == {"kept": PASSWORD, "other": "3"}
