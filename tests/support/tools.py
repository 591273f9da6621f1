# SPDX-License-Identifier: GPL-3.0-or-later
"""Deploy as teams do, with the real kubectl and the real Helm."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from tests.cluster.programs import program


def _run(name, cluster, namespace, *arguments, text=None):
    with tempfile.TemporaryDirectory() as home:
        command = [program(name), "--kubeconfig", cluster.kubeconfig, "--namespace", namespace, *arguments]
        environment = {"HOME": home, "PATH": os.environ["PATH"]}
        done = subprocess.run(command, input=text, env=environment, text=True, capture_output=True)
    assert done.returncode == 0, f"{name} {' '.join(map(str, arguments))}: {done.stderr}"
    return done.stdout


def kubectl(cluster, namespace, *arguments, text=None):
    return _run("kubectl", cluster, namespace, *arguments, text=text)


def _apply(cluster, namespace, objects, *flags):
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
    kubectl(cluster, namespace, "apply", "--validate=false", *flags, "--filename=-", text=listed)


def kubectl_apply(cluster, namespace, objects):
    _apply(cluster, namespace, objects)


def server_side_apply(cluster, namespace, objects):
    _apply(cluster, namespace, objects, "--server-side")


def helm_upgrade(cluster, namespace, objects):
    with tempfile.TemporaryDirectory() as folder:
        chart = Path(folder)
        (chart / "Chart.yaml").write_text("apiVersion: v2\nname: shop\nversion: 1.0.0\n")
        (chart / "templates").mkdir()
        for number, obj in enumerate(objects):
            (chart / "templates" / f"{number}.yaml").write_text(json.dumps(obj))
        _run("helm", cluster, namespace, "upgrade", "--install", "--disable-openapi-validation", "shop", chart)


ALL = [kubectl_apply, server_side_apply, helm_upgrade]


def that_deployed(obj):
    """The one of these tools that deployed the object, if any did."""
    managers = {entry["manager"] for entry in obj["metadata"].get("managedFields", [])}
    by_manager = {"helm": helm_upgrade, "kubectl": server_side_apply, "kubectl-client-side-apply": kubectl_apply}
    return next((tool for manager, tool in by_manager.items() if manager in managers), None)
