# SPDX-License-Identifier: GPL-3.0-or-later
"""From the bytes of one file to its documents, whatever the encoding."""

from __future__ import annotations

import codecs
import json
import re
from typing import Any

from .._core.errors import KnopsError
from . import json_reader, yaml_reader

# The first line of every YAML file that we write.
HEADER = "# Written by knops.knative, format: {}"

_JSON = re.compile(json_reader.BETWEEN.encode() + rb'{0,1000}(?:\[\s*)?\{\s*"')
_OTHERS = (
    (
        rb"\s*\$ANSIBLE_VAULT;",
        "is encrypted with Ansible Vault",
        "decrypt a copy with 'ansible-vault decrypt --output COPY FILE' and use that",
    ),
    (
        rb"age-encryption\.org/|-----BEGIN AGE ENCRYPTED",
        "is encrypted with age as a whole",
        "decrypt a copy with 'age --decrypt' and use that",
    ),
    (rb"version https://git-lfs", "is a Git LFS pointer", "fetch the file with 'git lfs pull'"),
    (rb"PK\x03\x04|BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd", "is packed with something other than gzip", "unpack it first"),
)


def starts_as_ours(data: bytes) -> bool:
    """Also where the text ends within our header."""
    start = HEADER.format("").encode()
    return bool(data) and start.startswith(data[: len(start)])


def written_as(data: bytes) -> str | None:
    """The format that our header names, where the UTF-8 text starts with one."""
    header = re.match(HEADER.format(r"(\w+)").encode(), data)
    return header[1].decode() if header else None


def may_hold_objects(data: bytes) -> bool:
    """For a file that cannot be parsed. False only for plain text without the words that every object has."""
    hidden = b"\0" in data or any(re.match(start, data) for start, _problem, _way_out in _OTHERS)
    return hidden or starts_as_ours(data.removeprefix(codecs.BOM_UTF8)) or b"kind" in data or b"apiVersion" in data


def documents(data: bytes, origin: str) -> list[tuple[int, Any]]:
    """Each document of UTF-8 text that is not empty, with its first line."""
    for start, problem, way_out in _OTHERS:
        if re.match(start, data):
            raise KnopsError(f"{origin} {problem}", way_out)
    if b"\0" in data:
        raise KnopsError(f"{origin} is binary or damaged", "give a YAML or JSON file, or a Velero archive")
    if not _JSON.match(data):
        return list(yaml_reader.documents(data, origin))
    try:
        return list(json_reader.documents(data, origin))
    except json_reader.NotJson as not_json:
        try:
            return list(yaml_reader.documents(data, origin))
        except KnopsError:
            raise not_json from None


def as_utf8(data: bytes, origin: str) -> bytes:
    encoding = json.detect_encoding(data)
    if not encoding.startswith("utf-8"):
        try:
            data = data.decode(encoding).encode()
        except UnicodeError:
            raise KnopsError(
                f"{origin} starts as {encoding.upper()} but is cut short or damaged", "get a whole copy"
            ) from None
    # Files that were joined with cat have a mark at the start of each.
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
