# SPDX-License-Identifier: GPL-3.0-or-later
"""ClusterDomainClaims, which give a domain to one namespace."""

from __future__ import annotations

from .._core.objects import Key, Object, dig
from .handler import Handler
from .renaming import Renaming


class DomainClaim(Handler):
    include = "domainmappings"
    resource = ("networking.internal.knative.dev/v1alpha1", "clusterdomainclaims")
    namespaced = False
    optional = True

    def is_portable(self, raw: Object) -> bool:
        return True

    def new_name(self, key: Key, renaming: Renaming) -> str:
        return renaming.domain(key.name)

    def move(self, obj: Object, key: Key, renaming: Renaming) -> list[str]:
        obj["spec"]["namespace"] = renaming.namespace(obj["spec"].get("namespace", ""))
        return []

    def never_replaced(self, found: Object) -> str | None:
        return f"gives the domain to namespace {dig(found, 'spec', 'namespace')} at the target"


def claim_of(domain: str) -> Key:
    return Key("networking.internal.knative.dev", "ClusterDomainClaim", "", domain)
