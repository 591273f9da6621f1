# SPDX-License-Identifier: GPL-3.0-or-later
"""The kinds of objects that we read and write, and where the API server keeps them."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import quote

from .._kinds import handler_of
from .._model.objects import SERVING, Key


class Kind(NamedTuple):
    api_version: str
    name: str
    plural: str

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def resource(self) -> str:
        return f"{self.plural}.{self.group}" if self.group else self.plural

    def path(self, namespace: str = "", name: str = "") -> str:
        scope = f"/namespaces/{_step(namespace)}" if namespace else ""
        return f"{api_path(self.api_version)}{scope}/{_step(self.plural)}" + (f"/{_step(name)}" if name else "")


def listed_kind(key: Key) -> Kind | None:
    """For a kind whose handler says where the API server keeps it."""
    resource = handler_of(key).resource
    return Kind(resource[0], key.kind, resource[1]) if resource else None


def api_path(api_version: str) -> str:
    group, _slash, version = api_version.rpartition("/")
    return f"/apis/{_step(group)}/{_step(version)}" if group else f"/api/{_step(version)}"


def _step(text: str) -> str:
    # urllib3 would resolve a bare "..".
    return quote(text, safe="") if text.strip(".") else text.replace(".", "%252E")


SERVICE = Kind(SERVING, "Service", "services")
CONFIGURATION = Kind(SERVING, "Configuration", "configurations")
REVISION = Kind(SERVING, "Revision", "revisions")
ROUTE = Kind(SERVING, "Route", "routes")
SERVING_KINDS = (SERVICE, CONFIGURATION, ROUTE, REVISION)

NAMESPACE = Kind("v1", "Namespace", "namespaces")
CORE_SERVICE = Kind("v1", "Service", "services")
CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps")
CORE = {
    kind.name: kind
    for kind in (
        CONFIG_MAP,
        Kind("v1", "Secret", "secrets"),
        Kind("v1", "ServiceAccount", "serviceaccounts"),
        Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims"),
    )
}

DEFINITION = Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions")
ACCESS_REVIEW = Kind("authorization.k8s.io/v1", "SelfSubjectAccessReview", "selfsubjectaccessreviews")
