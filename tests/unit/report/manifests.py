# SPDX-License-Identifier: GPL-3.0-or-later
"""Short ways to write the manifests that the tests of kn_info and kn_diff read."""


def thing(kind, title, api_version="v1", **fields):
    namespace, name = title.split("/")
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, **fields}


def ksvc(title, image="dev.local/app:1", **container):
    spec = {"template": {"spec": {"containers": [{"image": image, **container}]}}}
    return thing("Service", title, "serving.knative.dev/v1", spec=spec)


def calling(*titles):
    """The env of a Service that calls these."""
    hosts = [".".join(reversed(title.split("/"))) for title in titles]
    return [{"name": f"URL_{index}", "value": f"http://{host}.svc.cluster.local"} for index, host in enumerate(hosts)]
