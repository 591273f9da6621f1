"""A user with no more rights than a test gives it."""

import secrets
from pathlib import Path

import yaml

from tests.cluster.api import RBAC, Api, path_of, until
from tests.cluster.control_plane import write_kubeconfig


def current(kubeconfig, section):
    """The "cluster" or "user" settings of the current context, with paths made absolute."""
    document = yaml.safe_load(Path(kubeconfig).read_text())
    context = next(c["context"] for c in document["contexts"] if c["name"] == document["current-context"])
    settings = next(entry[section] for entry in document[f"{section}s"] if entry["name"] == context[section])
    for field in settings.keys() & {"certificate-authority", "client-certificate", "client-key", "tokenFile"}:
        settings[field] = str(Path(kubeconfig).parent / settings[field])
    return settings


def tenant_kubeconfig(cluster, namespace, folder, rules, cluster_rules=()):
    """The path of a kubeconfig for a new ServiceAccount, with Role rules in the namespace and ClusterRole rules."""
    name = f"tenant-{secrets.token_hex(4)}"
    cluster.ensure_namespace(namespace)
    cluster.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}}, namespace)
    # The namespace owns the cluster-wide objects, so that they go with it.
    uid = cluster.get("Namespace", None, namespace)["metadata"]["uid"]
    owners = [{"apiVersion": "v1", "kind": "Namespace", "name": namespace, "uid": uid}]
    request = {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {"expirationSeconds": 3600}}
    token = cluster.call("POST", path_of("ServiceAccount", namespace, f"{name}/token"), request)["status"]["token"]
    path = Path(folder) / f"{name}.kubeconfig"
    tenant = Api(write_kubeconfig(path, name, current(cluster.kubeconfig, "cluster"), {"token": token}))

    for kind, scope, granted in (("Role", namespace, rules), ("ClusterRole", None, cluster_rules)):
        if granted:
            common = {"apiVersion": RBAC, "metadata": {"name": name, "ownerReferences": owners}}
            cluster.create(common | {"kind": kind, "rules": list(granted)}, scope)
            binding = {
                "kind": f"{kind}Binding",
                "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": name},
                "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": namespace}],
            }
            cluster.create(common | binding, scope)
            until(lambda s=scope, rule=granted[0]: _may(tenant, s, rule), f"the {kind} to take effect")
    return str(path)


def _may(tenant, namespace, rule):
    resource, _, subresource = rule["resources"][0].partition("/")
    attributes = {
        "namespace": namespace or "",
        "group": rule["apiGroups"][0],
        "resource": resource,
        "subresource": subresource,
        "verb": rule["verbs"][0],
        "name": rule.get("resourceNames", [""])[0],
    }
    review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "metadata": {}}
    return tenant.create(review | {"spec": {"resourceAttributes": attributes}})["status"]["allowed"]
