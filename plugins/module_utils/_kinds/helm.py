# SPDX-License-Identifier: GPL-3.0-or-later
"""Helm's marks on what it deploys, and the Secrets in which it records each version of a release."""

from __future__ import annotations

import base64
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable

from .._core.objects import Key, Object, annotation, dig, key_of, label
from .pods import maps_in

_NAME = "meta.helm.sh/release-name"
_NAMESPACE = "meta.helm.sh/release-namespace"
MARKS = (_NAME, _NAMESPACE)
_RECORD_TYPE = "helm.sh/release.v1"
_LARGEST_RECORD = 64 * 1024 * 1024
_NAMESPACE_FIELD = re.compile(
    r"""((?:^|[\s{,])["']?namespace["']?:[ \t]*["']?)([a-z0-9-]+)(?=["']?[ \t]*(?:[,}#\r]|$))""", re.M
)


def release_of(obj: Object) -> Key | None:
    """The release that deployed an object. No cluster has an object of this key: it joins a release's parts."""
    name = annotation(obj, _NAME)
    return _release(annotation(obj, _NAMESPACE) or key_of(obj).namespace, name) if name else None


def recorded_release(secret: Object) -> Key | None:
    if secret.get("type") != _RECORD_TYPE or not label(secret, "name"):
        return None
    return _release(key_of(secret).namespace, label(secret, "name"))


def _release(namespace: str, name: str) -> Key:
    return Key("meta.helm.sh", "Helm release", namespace, name)


def move_mark(obj: Object, new_namespace: Callable[[str], str]) -> None:
    """Helm refuses to upgrade an object whose annotation names another namespace than the release's."""
    if old := annotation(obj, _NAMESPACE):
        obj["metadata"]["annotations"][_NAMESPACE] = new_namespace(old)


def move_record(secret: Object, new_namespace: Callable[[str], str]) -> None:
    """An upgrade deploys into the namespace that the record names, and deletes what the record lists elsewhere."""

    def moved(manifests: str, _namespace: str) -> str:
        return _NAMESPACE_FIELD.sub(lambda at: at[1] + new_namespace(at[2]), manifests)

    edit_manifests(secret, moved, new_namespace)


def edit_manifests(secret: Object, edit: Callable[[str, str], str], new_namespace: Callable[[str], str] = str) -> None:
    """If it is a record: edit gets the text of its manifests, and then each hook's, with the release's namespace."""
    record = _opened(secret)
    if record is None:
        return
    before = json.dumps(record)
    for holder in (record, *maps_in(record.get("hooks"))):
        if isinstance(holder.get("manifest"), str):
            holder["manifest"] = edit(holder["manifest"], record["namespace"])
    record["namespace"] = new_namespace(record["namespace"])
    if json.dumps(record) != before:
        packed = gzip.compress(json.dumps(record).encode(), mtime=0)
        secret["data"] = secret["data"] | {"release": base64.b64encode(base64.b64encode(packed)).decode()}


def at_home(secret: Object) -> Object:
    """A record that was sealed while it moved still names its old namespace inside."""
    record, home = _opened(secret), key_of(secret).namespace
    if record is None or record["namespace"] == home:
        return secret
    moved = dict(secret)
    move_record(moved, lambda namespace: home if namespace == record["namespace"] else namespace)
    return moved


def _opened(secret: Object) -> Object | None:
    """None for another Secret, a sealed one, or one that Helm could not read either."""
    if not recorded_release(secret) or not dig(secret, "data", "release"):
        return None
    try:
        packed = base64.b64decode(base64.b64decode(secret["data"]["release"]))
        with gzip.open(io.BytesIO(packed)) as file:
            record = json.loads(file.read(_LARGEST_RECORD))
    except (ValueError, OSError, EOFError, RecursionError, zlib.error):
        return None
    return record if isinstance(dig(record, "namespace"), str) else None
