# SPDX-License-Identifier: GPL-3.0-or-later
"""Secrets."""

from __future__ import annotations

import base64
import re

from .._core.objects import Key, Object, annotation, content, key_of
from . import api, helm
from .handler import Handler
from .renaming import Renaming

_TOKEN = "kubernetes.io/service-account-token"
_ACCOUNT = "kubernetes.io/service-account.name"
_OF_ONE_TOKEN = (
    ("annotations", "kubernetes.io/service-account.uid"),
    ("labels", "kubernetes.io/legacy-token-last-used"),
)


class Secret(Handler):
    is_only_in_cluster = True
    include = "secrets"
    kind = api.SECRET
    holds_secrets = True
    is_read_by_pods = True

    def is_portable(self, raw: Object) -> bool:
        """Kubernetes once made a token for each ServiceAccount, and OpenShift still does."""
        account = annotation(raw, _ACCOUNT)
        is_token = bool(account) or raw.get("type") == _TOKEN
        return not (is_token and re.fullmatch(r".+-token-[a-z0-9]{5}", key_of(raw).name))

    def clean(self, cleaned: Object, raw: Object) -> None:
        encode_string_data(cleaned)
        if raw.get("type") == _TOKEN:
            # The target fills in a token of its own.
            cleaned.pop("data", None)
            for section, key in _OF_ONE_TOKEN:
                cleaned["metadata"].get(section, {}).pop(key, None)
        meta = raw["metadata"]
        if meta.get("uid") and meta.get("resourceVersion"):
            cleaned["version"] = f"{meta['uid']}/{meta['resourceVersion']}"

    def needs(self, obj: Object) -> list[Key]:
        """Kubernetes deletes a token whose ServiceAccount is not there."""
        account = annotation(obj, _ACCOUNT) if obj.get("type") == _TOKEN else None
        return [api.SERVICE_ACCOUNT.key(key_of(obj).namespace, account)] if account else []

    def points_at(self, obj: Object) -> list[Key]:
        return [release] if (release := helm.recorded_release(obj)) else []

    def move(self, obj: Object, key: Key, renaming: Renaming) -> list[str]:
        helm.move_record(obj, renaming.namespace)
        return []

    def comparable(self, cleaned: Object) -> Object:
        return {"type": "Opaque"} | {field: value for field, value in content(cleaned).items() if value}

    def updated(self, found: Object, wanted: Object) -> Object:
        is_filled_in = wanted.get("type") == found.get("type") == _TOKEN and "data" in found
        return content(wanted) | ({"data": found["data"]} if is_filled_in else {})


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
