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
REVISION = KNATIVE + "revision"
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

OURS = "knops.knative/"
# The state of a run that is not finished. So are "pruning" and "restart", which their features define.
HOLD = OURS + "hold"
UNDO = OURS + "undo"
PARKED = OURS + "parked"
# Which import made the object, and from what.
ORIGIN = OURS + "origin"
SOURCE = OURS + "source"
# Enough about the content to notice an edit. Of a Secret, that is only a digest of its keys.
APPLIED = OURS + "applied"
FINGERPRINT = OURS + "fingerprint"
# What a Revision had before the import changed it.
UNPINNED = OURS + "unpinned-images"
OWN_INITIAL_SCALE = OURS + "own-initial-scale"
RENAMED_FROM = OURS + "renamed-from"
# Knative's own stamps from the source.
SOURCE_CREATOR = OURS + "source-creator"
SOURCE_LAST_MODIFIER = OURS + "source-last-modifier"
# The split, the switch and the sink from before a cut-over.
SHIFT = OURS + "shift"
DORMANT = OURS + "dormant"
OWN_SINK = OURS + "own-sink"
# When a copy began to get forwarded requests, and when it took over.
RECEIVING = OURS + "receiving"
ACTIVATED = OURS + "activated"
# The move that may change the object now. Each write tests it, and only a rollback takes that of a rollback.
CLAIM = OURS + "claim"
# The label of a forwarder and its pods, with the name of their Service.
FORWARDER = OURS + "forwarder"
# Tells the plan that a patch has made a Service public. It is never written.
PUBLISH = OURS + "publish"
# Users set these, where a message tells them to.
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
