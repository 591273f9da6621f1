# SPDX-License-Identifier: GPL-3.0-or-later
"""Read what the target's Knative is set to, as far as we may."""

from __future__ import annotations

import re

from ..._cluster.client import Cluster
from ..._cluster.errors import if_allowed
from ..._core.errors import require
from ..._core.objects import Object, dig, label
from ..._core.parallel import each
from ..._kinds import api
from .state import KnativeSettings

_SYSTEM = "knative-serving"


def makes_claims(cluster: Cluster) -> bool | None:
    """Whether a DomainMapping gets its ClusterDomainClaim by itself. None where we may not look."""
    network = _config(cluster, "config-network")
    keys = ("autocreate-cluster-domain-claims", "autocreateClusterDomainClaims")
    return None if network is None else any(network.get(key, "").lower() == "true" for key in keys)


def read_settings(cluster: Cluster) -> KnativeSettings:
    network, domains = each(lambda name: _config(cluster, name), ("config-network", "config-domain"))
    return KnativeSettings(
        rollouts=None if network is None else _has_rollouts(network),
        release=_release(cluster),
        domains=None if domains is None else _selectors(domains),
        tag_template=None if network is None else network.get("tag-template") or network.get("tagTemplate"),
    )


def _selectors(domains: Object) -> dict[str, dict[str, str]] | None:
    yaml = require("yaml", "PyYAML")
    try:
        entries = {name: yaml.load(text, yaml.BaseLoader) for name, text in domains.items() if name != "_example"}
    except yaml.YAMLError:
        return None
    selectors = {name: dig(entry, "selector") or {} for name, entry in entries.items()}
    return selectors if all(isinstance(selector, dict) for selector in selectors.values()) else None


def _config(cluster: Cluster, name: str) -> Object | None:
    found = if_allowed(lambda: cluster.get(api.CONFIG_MAP, _SYSTEM, name))
    return None if found is None else found.get("data") or {}


def _has_rollouts(network: Object) -> bool:
    return any(network.get(key, "").strip("0") for key in ("rollout-duration", "rolloutDuration"))


def _release(cluster: Cluster) -> tuple[int, int] | None:
    namespace = if_allowed(lambda: cluster.get(api.NAMESPACE, "", _SYSTEM))
    found = re.match(r"v?(\d+)\.(\d+)", label(namespace, "app.kubernetes.io/version"))
    return (int(found[1]), int(found[2])) if found else None
