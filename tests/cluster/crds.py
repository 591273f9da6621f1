"""Definitions of Knative's kinds. They have no schema: the stand-in's webhook does the checking."""

from tests.cluster.api import VERSIONS, plural

SERVING_KINDS = ["Service", "Configuration", "Revision", "Route", "DomainMapping", "ClusterDomainClaim"]
EVENTING_KINDS = [
    "Broker",
    "Trigger",
    "InMemoryChannel",
    "Subscription",
    "SinkBinding",
    "PingSource",
    "Sequence",
    "EventPolicy",
]

SHORT_NAMES = {"Service": ["ksvc"], "Configuration": ["cfg"], "Revision": ["rev"], "Route": ["rt"]}
DUCK_TYPES = {
    "Service": ["addressable", "podspecable"],
    "Route": ["addressable"],
    "Broker": ["addressable"],
    "InMemoryChannel": ["addressable"],
    "SinkBinding": ["source", "binding"],
    "PingSource": ["source"],
}
READY = '.status.conditions[?(@.type=="Ready")]'


def definition(kind, api_version=None):
    group, version = (api_version or VERSIONS[kind]).split("/")
    labels = {f"duck.knative.dev/{duck}": "true" for duck in DUCK_TYPES.get(kind, [])}
    if kind == "InMemoryChannel":
        labels["messaging.knative.dev/subscribable"] = "true"
    columns = {"Ready": f"{READY}.status", "Reason": f"{READY}.reason"}
    if kind in ("Service", "Route"):
        columns = {"URL": ".status.url", **columns}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural(kind)}.{group}", "labels": labels},
        "spec": {
            "group": group,
            "scope": "Cluster" if kind == "ClusterDomainClaim" else "Namespaced",
            "names": {"kind": kind, "plural": plural(kind), "shortNames": SHORT_NAMES.get(kind, [])},
            "versions": [
                {
                    "name": version,
                    "served": True,
                    "storage": True,
                    "subresources": {"status": {}},
                    "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
                    "additionalPrinterColumns": [
                        {"name": name, "type": "string", "jsonPath": path} for name, path in columns.items()
                    ],
                }
            ],
        },
    }


def install(api, kinds):
    """Define those of the kinds that the cluster lacks, and wait until it serves them."""
    definitions = [definition(kind) for kind in kinds]
    for each in definitions:
        api.ensure(each)
    for each in definitions:
        api.wait("CustomResourceDefinition", None, each["metadata"]["name"], established)


def established(crd):
    return any(c["type"] == "Established" and c["status"] == "True" for c in crd["status"].get("conditions") or [])
