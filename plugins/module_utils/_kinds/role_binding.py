# SPDX-License-Identifier: GPL-3.0-or-later
"""RoleBindings and their Roles."""

from __future__ import annotations

from .._core.objects import Key, Object, dig, key_of
from . import api, urls
from .handler import Handler
from .pods import maps_in
from .renaming import Renaming

_GROUP = "rbac.authorization.k8s.io"
# OpenShift puts these into every namespace.
_CLUSTER_MADE = ("system:deployers", "system:image-builders", "system:image-pullers")


class Role(Handler):
    kind = api.ROLE


class RoleBinding(Handler):
    kind = api.ROLE_BINDING

    def is_portable(self, raw: Object) -> bool:
        return super().is_portable(raw) and key_of(raw).name not in _CLUSTER_MADE

    def needs(self, obj: Object) -> list[Key]:
        namespace = key_of(obj).namespace
        found = [account for account in accounts_of(obj) if account.namespace == namespace]
        if dig(obj, "roleRef", "kind") == "Role":
            found.append(Key(_GROUP, "Role", namespace, str(dig(obj, "roleRef", "name"))))
        return found

    def move(self, obj: Object, key: Key, renaming: Renaming) -> list[str]:
        for subject in maps_in(obj.get("subjects")):
            if subject.get("namespace"):
                subject["namespace"] = renaming.namespace(str(subject["namespace"]))
            elif isinstance(subject.get("name"), str):
                subject["name"] = urls.moved_user(subject["name"], renaming)
        return []


def accounts_of(binding: Object) -> list[Key]:
    return [
        Key("", "ServiceAccount", str(subject.get("namespace") or key_of(binding).namespace), str(subject.get("name")))
        for subject in maps_in(binding.get("subjects"))
        if subject.get("kind") == "ServiceAccount"
    ]
