"""Change one of Knative's ConfigMaps for the length of a test."""

from contextlib import contextmanager

from tests.cluster.api import SERVING, until

SYSTEM = "knative-serving"
# Only a cluster with the stand-in has this ConfigMap.
STAND_IN = "stand-in"


def has_stand_in(cluster):
    return cluster.get("ConfigMap", SYSTEM, STAND_IN) is not None


@contextmanager
def changed(cluster, namespace, name, data):
    """The stand-in applies the data to that namespace only. Real Knative applies it to all, so run such tests alone."""
    if has_stand_in(cluster):
        name = f"{name}.{namespace}"
    cluster.ensure({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}, SYSTEM)
    before = cluster.get("ConfigMap", SYSTEM, name).get("data", {})
    cluster.patch("ConfigMap", SYSTEM, name, {"data": data})
    try:
        yield
    finally:
        cluster.patch("ConfigMap", SYSTEM, name, {"data": {key: before.get(key) for key in data}})


@contextmanager
def default_memory_request(cluster, namespace, amount):
    """As after an upgrade that adds an entry to config-defaults. The namespace must exist."""
    template = {"spec": {"containers": [{"image": "dev.local/probe"}]}}
    probe = {"apiVersion": SERVING, "kind": "Service", "metadata": {"name": "probe"}, "spec": {"template": template}}

    def filled_in():
        container = cluster.create(probe, namespace, dryRun="All")["spec"]["template"]["spec"]["containers"][0]
        return container["resources"].get("requests", {}).get("memory")

    with changed(cluster, namespace, "config-defaults", {"revision-memory-request": amount}):
        until(filled_in, "the webhook to fill in the new default")
        yield
    until(lambda: not filled_in(), "the webhook to forget the default")


def private_by_label(cluster, namespace, label, value):
    """config-domain makes the Routes with this label cluster-local. Wait for the URL that you expect."""
    return changed(cluster, namespace, "config-domain", {"svc.cluster.local": f"selector:\n  {label}: {value}\n"})
