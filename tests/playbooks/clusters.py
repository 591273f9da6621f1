# SPDX-License-Identifier: GPL-3.0-or-later
"""What the playbooks' tests put on a cluster, and how they name clusters."""

import yaml

from tests.support.knative import LATEST, to
from tests.support.tenant import current

# Undefined, valid and broken Jinja: templating any of them would show.
JINJA = "{{ x }} {{ 6 * 7 }} {% if"
EVERYTHING = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]


def deploy_cart(cluster, namespace):
    container = {"env": [{"name": "GREETING", "value": JINJA}, {"name": "JSON", "value": '{"a": 1}'}]}
    cluster.deploy(namespace, "cart", "dev.local/cart:1", container=container)
    split = [to("cart-00001", 60, "stable"), to(LATEST, 40)]
    cluster.deploy(namespace, "cart", "dev.local/cart:2", container=container, traffic=split)


def write_contexts(path, **clusters):
    """One kubeconfig with a context for each cluster, and no current one."""
    document = {"apiVersion": "v1", "kind": "Config", "clusters": [], "users": [], "contexts": []}
    for name, cluster in clusters.items():
        for section in ("cluster", "user"):
            document[f"{section}s"].append({"name": name, section: current(cluster.kubeconfig, section)})
        document["contexts"].append({"name": name, "context": {"cluster": name, "user": name}})
    path.write_text(yaml.safe_dump(document))
    return path
