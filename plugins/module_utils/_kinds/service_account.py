# SPDX-License-Identifier: GPL-3.0-or-later
"""ServiceAccounts."""

from __future__ import annotations

import re

from .._core.objects import Key, Object, annotation, content, key_of
from .._core.problem import Effect, Problem
from . import api, pods
from .handler import Handler

# Each names an identity at a cloud, which trusts certain clusters, namespaces and names only.
_CLOUD_IDENTITIES = (
    "iam.gke.io/gcp-service-account",
    "eks.amazonaws.com/role-arn",
    "azure.workload.identity/client-id",
)


class ServiceAccount(Handler):
    include = "serviceaccounts"
    kind = api.SERVICE_ACCOUNT

    def is_portable(self, raw: Object) -> bool:
        return True

    def clean(self, cleaned: Object, raw: Object) -> None:
        generated = re.compile(re.escape(key_of(raw).name) + r"-(token|dockercfg)-[a-z0-9]{5}$")
        for field in ("secrets", "imagePullSecrets"):
            if kept := [ref for ref in cleaned.pop(field, []) if not generated.match(ref.get("name", ""))]:
                cleaned[field] = kept

    def needs(self, obj: Object) -> list[Key]:
        return pods.pull_secrets(obj, key_of(obj).namespace)

    def cautions(self, obj: Object, original: Object) -> list[Problem]:
        key = key_of(obj)
        return [
            Problem(
                "cloud-identity",
                Effect.BY_HAND,
                f"{key}: {name} is copied as it was, and names {annotation(obj, name)}",
                "Let that identity trust the target's ServiceAccount, or change the annotation with patches",
                key,
            )
            for name in _CLOUD_IDENTITIES
            if annotation(obj, name) and annotation(obj, name) == annotation(original, name)
        ]

    def updated(self, found: Object, wanted: Object) -> Object:
        result = content(wanted)
        for field in ("secrets", "imagePullSecrets"):
            present = found.get(field) or []
            added = [entry for entry in wanted.get(field) or [] if entry not in present]
            if present or added:
                result[field] = [*present, *added]
        return result

    def is_placeholder(self, cleaned: Object) -> bool:
        return is_default_account(key_of(cleaned)) and not content(cleaned)


def is_default_account(key: Key) -> bool:
    return (key.group, key.kind, key.name) == ("", "ServiceAccount", "default")


def is_blank_account(cleaned: Object) -> bool:
    """The ServiceAccount that every namespace gets by itself, with nothing added."""
    key, meta = key_of(cleaned), cleaned["metadata"]
    return is_default_account(key) and not (content(cleaned) or meta.get("labels") or meta.get("annotations"))
