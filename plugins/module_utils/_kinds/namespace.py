# SPDX-License-Identifier: GPL-3.0-or-later
"""What a namespace's author set, as against what ties it to one cluster."""

from __future__ import annotations

import re

from .._core.objects import Object, dig

_OF_ONE_CLUSTER = re.compile(
    # Rancher's project
    r"([a-z0-9.-]+\.)?cattle\.io/"
    # OpenShift's UID ranges, its own records, and membership of its mesh
    r"|openshift\.io/(sa\.scc\.|requester$)|security\.openshift\.io/MinimallySufficientPodSecurityStandard$"
    r"|k8s\.ovn\.org/hybrid-overlay|(operator\.tekton\.dev|openshift-pipelines\.tekton\.dev)/(prune\.hash|namespace-rec)"
    r"|(maistra|kiali)\.io/member-of$"
)


def portable(entries: dict[str, str]) -> dict[str, str]:
    """Of its labels or its annotations."""
    return {key: value for key, value in entries.items() if not _OF_ONE_CLUSTER.match(key)}


def why_terminating(namespace: Object) -> str:
    """In the words of Kubernetes, which name the objects and the finalizers that remain."""
    reasons = [c.get("message", "") for c in dig(namespace, "status", "conditions") or [] if c.get("status") == "True"]
    return "; ".join(reasons) or "Kubernetes is removing its objects"
