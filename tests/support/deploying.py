# SPDX-License-Identifier: GPL-3.0-or-later
"""Short ways to deploy Services that use ConfigMaps, and to delete them again."""

from tests.support.knative import side_by_side
from tests.support.move import thing


def deploy(cluster, namespace, name, *config_maps, version=1, **container):
    for config_map in config_maps:
        cluster.ensure(thing("ConfigMap", config_map, data={"of": config_map}), namespace)
    container["envFrom"] = [{"configMapRef": {"name": config_map}} for config_map in config_maps]
    cluster.deploy(namespace, name, f"dev.local/{name}:{version}", container=container)


def deploy_all(cluster, namespace, **config_maps):
    side_by_side(lambda name: deploy(cluster, namespace, name, *config_maps[name]), config_maps)


def drop(cluster, namespace, kind, *names):
    for name in names:
        cluster.delete(kind, namespace, name)
    for name in names:
        cluster.wait_gone("Configuration" if kind == "Service" else kind, namespace, name)


def names_of(cluster, namespace, kind):
    return {obj["metadata"]["name"] for obj in cluster.list(kind, namespace)} - {"kube-root-ca.crt"}
