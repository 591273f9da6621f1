# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask a cluster which Eventing kinds it has."""

from __future__ import annotations

from .._cluster import kinds
from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._cluster.kinds import Kind
from .._cluster.parallel import each
from .._model.objects import Object

_SOURCE_LABEL = "duck.knative.dev/source=true"


def installed(cluster: Cluster) -> list[Kind]:
    groups = (cluster.read("/apis", "list the APIs") or {}).get("groups") or []
    versions = {group["name"]: [version["groupVersion"] for version in group["versions"]] for group in groups}
    found = [
        Kind(version, resource["kind"], resource["name"])
        for group in ("eventing.knative.dev", "messaging.knative.dev")
        for version in versions.get(group, [])
        for resource in cluster.resources(version)
        if group.startswith("messaging") or resource["kind"] in ("Broker", "Trigger")
    ]
    found += _sources(cluster, versions)
    # A group lists its preferred version first.
    return list({(kind.group, kind.name): kind for kind in reversed(found)}.values())


def _sources(cluster: Cluster, versions: dict[str, list[str]]) -> list[Kind]:
    try:
        definitions, _version = cluster.listing(kinds.DEFINITION, "", selector=_SOURCE_LABEL)
    except ApiError as error:
        if error.status != 403:
            raise
        return _by_category(cluster, [version for group in versions if "." in group for version in versions[group]])
    return [_kind_of(definition["spec"]) for definition in definitions]


def _kind_of(spec: Object) -> Kind:
    served = [version for version in spec["versions"] if version.get("served")] or spec["versions"]
    version = max(served, key=lambda version: bool(version.get("storage")))
    return Kind(f"{spec['group']}/{version['name']}", spec["names"]["kind"], spec["names"]["plural"])


def _by_category(cluster: Cluster, versions: list[str]) -> list[Kind]:
    """A tenant cannot read CRDs, but every source's is also in the category "sources"."""

    def sources(version: str) -> list[Kind]:
        return [
            Kind(version, resource["kind"], resource["name"])
            for resource in cluster.resources(version)
            if "sources" in (resource.get("categories") or []) or version.startswith("sources.knative.dev/")
        ]

    return [kind for found in each(sources, [v for v in versions if ".k8s.io/" not in v]) for kind in found]
