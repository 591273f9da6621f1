# SPDX-License-Identifier: GPL-3.0-or-later
"""Secrets."""

from __future__ import annotations

import base64

from .._core.objects import Key, Object, content
from . import api, helm
from .handler import Handler
from .renaming import Renaming


class Secret(Handler):
    include = "secrets"
    kind = api.SECRET
    holds_secrets = True
    is_read_by_pods = True

    def is_portable(self, raw: Object) -> bool:
        return raw.get("type") != "kubernetes.io/service-account-token"

    def clean(self, cleaned: Object, raw: Object) -> None:
        encode_string_data(cleaned)
        meta = raw["metadata"]
        if meta.get("uid") and meta.get("resourceVersion"):
            cleaned["version"] = f"{meta['uid']}/{meta['resourceVersion']}"

    def points_at(self, obj: Object) -> list[Key]:
        return [release] if (release := helm.recorded_release(obj)) else []

    def move(self, obj: Object, key: Key, renaming: Renaming) -> list[str]:
        helm.move_record(obj, renaming.namespace)
        return []

    def comparable(self, cleaned: Object) -> Object:
        return {"type": "Opaque"} | {field: value for field, value in content(cleaned).items() if value}


def encode_string_data(secret: Object) -> None:
    """Move stringData into data, as the API server does."""
    for name, text in secret.pop("stringData", {}).items():
        secret.setdefault("data", {})[name] = base64.b64encode(text.encode()).decode()


def is_secret(obj: Object) -> bool:
    """Operators have kinds named Secret too."""
    return (obj.get("apiVersion"), obj.get("kind")) == ("v1", "Secret")


def with_string_data_encoded(obj: Object) -> Object:
    """Move a Secret's stringData into its data, in place, as the API server does."""
    if is_secret(obj):
        encode_string_data(obj)
    return obj


def unversioned(obj: Object) -> Object:
    """Without the version of a Secret, which is ours and no part of its content."""
    return {field: obj[field] for field in obj if field != "version"} if is_secret(obj) else obj
