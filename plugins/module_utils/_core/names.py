# SPDX-License-Identifier: GPL-3.0-or-later
"""The labels, annotations and generated names that Knative and this collection use."""

from __future__ import annotations

import hashlib

KNATIVE = "serving.knative.dev/"
SERVICE = KNATIVE + "service"
SERVICE_UID = KNATIVE + "serviceUID"
CONFIGURATION = KNATIVE + "configuration"
CONFIGURATION_UID = KNATIVE + "configurationUID"
GENERATION = KNATIVE + "configurationGeneration"
ROUTE = KNATIVE + "route"
ROUTES = KNATIVE + "routes"
ROUTING_STATE = KNATIVE + "routingState"
ROUTING_STATE_MODIFIED = KNATIVE + "routingStateModified"
CREATOR = KNATIVE + "creator"
LAST_MODIFIER = KNATIVE + "lastModifier"
ROLLOUT_DURATION = (KNATIVE + "rollout-duration", KNATIVE + "rolloutDuration")
VISIBILITY = "networking.knative.dev/visibility"
INITIAL_SCALE = ("autoscaling.knative.dev/initial-scale", "autoscaling.knative.dev/initialScale")
MIN_SCALE = ("autoscaling.knative.dev/min-scale", "autoscaling.knative.dev/minScale")
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"

# docs/how-it-works.md says what each of ours holds.
OURS = "knops.knative/"
HOLD = OURS + "hold"
UNDO = OURS + "undo"
PARKED = OURS + "parked"
APPLIED = OURS + "applied"
ORIGIN = OURS + "origin"
FINGERPRINT = OURS + "fingerprint"
UNPINNED = OURS + "unpinned-images"
OWN_INITIAL_SCALE = OURS + "own-initial-scale"
RENAMED_FROM = OURS + "renamed-from"
SOURCE_CREATOR = OURS + "source-creator"
SOURCE_LAST_MODIFIER = OURS + "source-last-modifier"
SOURCE = OURS + "source"
PUBLISH = OURS + "publish"
SHIFT = OURS + "shift"
FORWARDER = OURS + "forwarder"
DORMANT = OURS + "dormant"
ACTIVATED = OURS + "activated"
RECEIVING = OURS + "receiving"
CLAIM = OURS + "claim"
OWN_SINK = OURS + "own-sink"
MAY_HOLD = OURS + "may-hold-back"
NOT_REVERTED = OURS + "not-reverted"
PROVENANCE = (SOURCE_CREATOR, SOURCE_LAST_MODIFIER, FINGERPRINT, RENAMED_FROM)

RESTARTED_AT = OURS + "restarted-at"
# The field manager of our writes, which the API server takes from the User-Agent.
MANAGER = "knops.knative"
# In the metadata of a backup's manifests: see _backup/deployed_by.py.
DEPLOYED_BY = "deployedBy"

LONGEST_NAME = 63
# Its UID stands for the cluster.
KUBE_SYSTEM = "kube-system"


def generated_name(configuration: str, generation: int) -> str:
    """The name that Knative gives the Revision of an unnamed template."""
    return child_name(configuration, f"-{generation:05d}")


def child_name(parent: str, suffix: str) -> str:
    """Knative names an object after its parent, and shortens a long name with a hash."""
    room = LONGEST_NAME - len(suffix)
    if len(parent) <= room:
        return parent + suffix
    digest = hashlib.md5(parent.encode(), usedforsecurity=False).hexdigest()
    return parent[: room - len(digest)] + digest + suffix
