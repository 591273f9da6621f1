# SPDX-License-Identifier: GPL-3.0-or-later
"""Where a run read and where it wrote, for its report. Neither text holds a credential."""

from __future__ import annotations

from .._cluster.client import Cluster
from .._core.objects import Object


def sides(params: Object, target: Cluster | None) -> Object:
    if params.get("source") is None:
        source = params.get("src") or "the option bundle"
    else:
        # This reads the kubeconfig, and neither logs in nor sends a request.
        with Cluster(params["source"], "source") as cluster:
            source = _place(cluster)
    return {"source": source, "target": _place(target) if target else None}


def _place(cluster: Cluster) -> str:
    """The context and the address, which stand in brackets in its title."""
    return cluster.title.partition("(")[2].removesuffix(")")
