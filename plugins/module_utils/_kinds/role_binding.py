# SPDX-License-Identifier: GPL-3.0-or-later
"""RoleBindings and their Roles."""

from __future__ import annotations

import re

from .._core.objects import Key, Object, dig, key_of
from . import api, urls
from .handler import Handler
from .pods import maps_in
from .renaming import Renaming

_GROUP = "rbac.authorization.k8s.io"
# OpenShift puts these into every namespace.
_CLUSTER_MADE = ("system:deployers", "system:image-builders", "system:image-pullers")


class Role(Handler):
    is_only_in_cluster = True
    kind = api.ROLE


class RoleBinding(Handler):
    is_only_in_cluster = True
    kind = api.ROLE_BINDING

    def is_portable(self, raw: Object) -> bool:
        return super().is_portable(raw) and key_of(raw).name not in _CLUSTER_MADE

    def needs(self, obj: Object) -> list[Key]:
        namespace = key_of(obj).namespace
        found = [account for account in accounts_of(obj) if account.namespace == namespace and account.name != "*"]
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
    """The ServiceAccounts among its subjects. The name "*" stands for all of a namespace."""
    found = []
    for subject in maps_in(binding.get("subjects")):
        if subject.get("kind") == "ServiceAccount":
            namespace = subject.get("namespace") or key_of(binding).namespace
            found.append(api.SERVICE_ACCOUNT.key(str(namespace), str(subject.get("name"))))
        elif user := re.fullmatch(r"system:serviceaccounts?:([a-z0-9-]+)(?::(.+))?", str(subject.get("name"))):
            found.append(api.SERVICE_ACCOUNT.key(user[1], user[2] or "*"))
    return found
