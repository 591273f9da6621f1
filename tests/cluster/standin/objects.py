"""Knative's labels and names, and short ways to read an object."""

import hashlib
import json
import time

SERVING = "serving.knative.dev/v1"
PREFIX = "serving.knative.dev/"
SERVICE = PREFIX + "service"
SERVICE_UID = PREFIX + "serviceUID"
CONFIGURATION = PREFIX + "configuration"
CONFIGURATION_UID = PREFIX + "configurationUID"
GENERATION = PREFIX + "configurationGeneration"
REVISION_UID = PREFIX + "revisionUID"
ROUTE = PREFIX + "route"
ROUTES = PREFIX + "routes"
ROUTING_STATE = PREFIX + "routingState"
ROUTING_STATE_MODIFIED = PREFIX + "routingStateModified"
CREATOR = PREFIX + "creator"
LAST_MODIFIER = PREFIX + "lastModifier"
ROLLOUT_DURATION = (PREFIX + "rollout-duration", PREFIX + "rolloutDuration")
VISIBILITY = "networking.knative.dev/visibility"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def clone(value):
    return json.loads(json.dumps(value))


def now():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def name_of(obj):
    return obj["metadata"]["name"]


def key_of(obj):
    return obj["metadata"].get("namespace", ""), name_of(obj)


def labels(obj):
    return (obj.get("metadata") or {}).get("labels") or {}


def annotations(obj):
    return (obj.get("metadata") or {}).get("annotations") or {}


def without(mapping, *keys):
    return {key: value for key, value in mapping.items() if key not in keys}


def template_name(obj):
    return (obj["spec"]["template"].get("metadata") or {}).get("name")


def routes_of(obj):
    return set(filter(None, annotations(obj).get(ROUTES, "").split(",")))


def controller_of(obj):
    return next((ref for ref in obj["metadata"].get("ownerReferences", []) if ref.get("controller")), {})


def controls(owner, obj):
    return controller_of(obj).get("uid") == owner["metadata"]["uid"]


def child_metadata(owner, name, child_labels, child_annotations):
    reference = {"apiVersion": SERVING, "kind": owner["kind"], "name": name_of(owner), "uid": owner["metadata"]["uid"]}
    return {
        "name": name,
        "namespace": owner["metadata"]["namespace"],
        "labels": child_labels,
        "annotations": child_annotations,
        "ownerReferences": [reference | {"controller": True, "blockOwnerDeletion": True}],
    }


def child_name(parent, suffix):
    if len(parent + suffix) <= 63:
        return parent + suffix
    tail = hashlib.md5(parent.encode(), usedforsecurity=False).hexdigest() + suffix
    return parent[: 63 - len(tail)] + tail
