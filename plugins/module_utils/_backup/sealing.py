# SPDX-License-Identifier: GPL-3.0-or-later
"""Seal Secrets with age, value by value, so that the rest of a backup stays readable."""

from __future__ import annotations

import base64
import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .._core import names
from .._core.bundle import Bundle
from .._core.errors import KnopsError, require
from .._core.objects import Object, key_of
from .._kinds import helm
from .._kinds.secret import is_secret

_PRIVATE = re.compile(r"AGE-SECRET-KEY-|PRIVATE KEY-----", re.IGNORECASE)
_AGE_KEY = re.compile(r"AGE-SECRET-KEY-1[A-Z0-9]*", re.IGNORECASE)
_KEY_FILE_BYTES = 1024 * 1024


def check_recipients(recipients: list[str]) -> None:
    for index, text in enumerate(recipients):
        _recipient(text.strip(), index)


def _recipient(text: str, index: int) -> Any:
    if _PRIVATE.search(text):
        raise KnopsError(
            f"recipients[{index}] is a private key", "give its public key, which 'age-keygen -y KEYFILE' prints"
        )
    pyrage = require("pyrage", "pyrage")
    try:
        return (pyrage.ssh if text.startswith("ssh-") else pyrage.x25519).Recipient.from_str(text)
    except pyrage.RecipientError:
        raise KnopsError(
            f"recipients[{index}] is not an age public key", "give one that starts with age1, as age-keygen prints it"
        ) from None


def is_plain_secret(obj: Object) -> bool:
    return is_secret(obj) and "sealedData" not in obj


def seal(bundle: Bundle, recipients: list[str], previous: Bundle | None) -> Bundle:
    """Sealing is randomised, so a Secret that has not changed keeps the ciphertext that it has in previous."""
    if not any(map(is_plain_secret, bundle.objects)):
        return bundle
    if not recipients:
        raise KnopsError("Secrets cannot be sealed without recipients", "give an age public key")
    readers = sorted({text.strip() for text in recipients})
    keys = [_recipient(text, index) for index, text in enumerate(readers)]
    encrypt = require("pyrage", "pyrage").encrypt
    before = {key_of(obj): obj for obj in (previous.objects if previous else []) if "sealedData" in obj}

    def sealed(secret: Object) -> Object:
        old = before.get(key_of(secret), {})
        stands = secret.get("version") and (secret["version"], readers) == (old.get("version"), old.get("sealedFor"))

        def sealed_map(field: str, values: dict[str, bytes]) -> Object:
            if stands and values.keys() == old.get(field, {}).keys():
                return dict(old.get(field, {}))
            return {name: _text(encrypt(value, keys)) for name, value in values.items()}

        data = {name: base64.b64decode(value) for name, value in secret.get("data", {}).items()}
        private = {name: value.encode() for name, value in _annotations(secret).items() if not _stays_plain(name)}
        result = {**_without(secret, "data"), "sealedData": sealed_map("sealedData", data), "sealedFor": readers}
        return _with_sealed_annotations(result, sealed_map("sealedAnnotations", private))

    return replace(bundle, objects=[sealed(obj) if is_plain_secret(obj) else obj for obj in bundle.objects])


def _stays_plain(annotation: str) -> bool:
    """Deploy tools copy a Secret's values into annotations. These hold only names, which a selection goes by."""
    return annotation.startswith(names.OURS) or annotation in helm.MARKS


def _annotations(secret: Object) -> dict[str, str]:
    return secret["metadata"].get("annotations") or {}


def _with_annotations(secret: Object, annotations: dict[str, str]) -> Object:
    meta = _without(secret["metadata"], "annotations") | ({"annotations": annotations} if annotations else {})
    return _without(secret, "sealedAnnotations") | {"metadata": meta}


def _with_sealed_annotations(secret: Object, sealed: Object) -> Object:
    plain = {name: value for name, value in _annotations(secret).items() if name not in sealed}
    return _with_annotations(secret, plain) | ({"sealedAnnotations": sealed} if sealed else {})


def with_ciphertexts(obj: Object) -> Object:
    """Each sealed annotation also stands among the others, with its ciphertext, so that a patch or a diff sees it."""
    if not (sealed := obj.get("sealedAnnotations")) or not is_secret(obj):
        return obj
    return _with_annotations(obj, sealed | _annotations(obj)) | {"sealedAnnotations": sealed}


def without_ciphertexts(obj: Object) -> Object:
    """The way back. An annotation that was removed or set meanwhile is no longer sealed."""
    if not (sealed := obj.get("sealedAnnotations")) or not is_secret(obj):
        return obj
    return _with_sealed_annotations(obj, dict(sealed.items() & _annotations(obj).items()))


def unseal(bundle: Bundle, identity: str | None) -> Bundle:
    first = next((obj for obj in bundle.objects if "sealedData" in obj), None)
    if first is None:
        return bundle
    if not identity or not identity.strip():
        raise KnopsError(
            f"{key_of(first)} is sealed for {_readers(first)}", "set identity to the age private key, or to its file"
        )
    pyrage = require("pyrage", "pyrage")
    keys = _identities(identity.strip(), pyrage)

    def opened_map(secret: Object, field: str) -> Iterator[tuple[str, bytes]]:
        for name, value in secret.get(field, {}).items():
            try:
                yield name, pyrage.decrypt(base64.b64decode(value), keys)
            except (pyrage.DecryptError, OSError) as error:
                raise _not_opened(secret, name, error) from None

    def opened(secret: Object) -> Object:
        data = {name: _text(value) for name, value in opened_map(secret, "sealedData")}
        private = {name: value.decode(errors="replace") for name, value in opened_map(secret, "sealedAnnotations")}
        plain = _with_annotations(_without(secret, "sealedData", "sealedFor"), private | _annotations(secret))
        return plain | ({"data": data} if data else {})

    return replace(bundle, objects=[opened(obj) if "sealedData" in obj else obj for obj in bundle.objects])


def _not_opened(secret: Object, name: str, error: Exception) -> KnopsError:
    if "No matching keys" in str(error):
        return KnopsError(
            f"The identity does not open {key_of(secret)}, which is sealed for {_readers(secret)}",
            "give the private key that belongs to it",
        )
    return KnopsError(f"The sealed value {name!r} of {key_of(secret)} is damaged", "use another copy of the backup")


def private_key(identity: str) -> str:
    """The key itself, whether the option holds it or names its file."""
    _identities(identity, require("pyrage", "pyrage"))
    text = identity if _PRIVATE.search(identity) else _key_file(identity)
    return " ".join(_AGE_KEY.findall(text)) or text.strip()


def _identities(identity: str, pyrage: Any) -> list[Any]:
    # No message repeats the option: a mistyped key is still most of a key.
    text = identity if _PRIVATE.search(identity) else _key_file(identity)
    try:
        if "PRIVATE KEY-----" in text:
            return [pyrage.ssh.Identity.from_buffer(text.encode() + b"\n")]
        if keys := [pyrage.x25519.Identity.from_str(key) for key in _AGE_KEY.findall(text)]:
            return keys
    except pyrage.IdentityError:
        raise KnopsError(
            "The private key in identity is damaged or has a passphrase", "give the whole key, as age-keygen wrote it"
        ) from None
    raise KnopsError(
        "identity holds no age private key",
        "give one that starts with AGE-SECRET-KEY-1, and decrypt its file first if that is encrypted",
    )


def _key_file(path: str) -> str:
    if re.fullmatch(r"age1[a-z0-9]{58}", path):
        raise KnopsError("identity is a public key", "give the private one, which starts with AGE-SECRET-KEY-1")
    try:
        with open(os.path.expanduser(path), "rb") as file:
            data = file.read(_KEY_FILE_BYTES)
        return data.decode(json.detect_encoding(data), "ignore")
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", "it is no path")
        raise KnopsError(
            f"identity is neither an age private key nor a file that can be read ({reason})",
            "give the key, or the path of its file on the host where the module runs",
        ) from None


def _readers(secret: Object) -> str:
    return ", ".join(secret.get("sealedFor") or ["an age key"])


def _without(obj: Object, *fields: str) -> Object:
    return {field: value for field, value in obj.items() if field not in fields}


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()
