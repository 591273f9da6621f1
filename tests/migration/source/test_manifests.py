# SPDX-License-Identifier: GPL-3.0-or-later
"""format: manifests, applied to the migrated cluster as a team's pipeline would."""

import subprocess

import pytest
import yaml

from tests.cluster.programs import program
from tests.support import modules
from tests.support.knative import LATEST, image_of, ready, to
from tests.support.move import said, thing

SERVER_SIDE = ["--server-side", "--field-manager=argocd-controller"]


@pytest.mark.parametrize("flags", [[], SERVER_SIDE], ids=["client-side", "server-side"])
def test_they_change_nothing_until_an_image_is_changed(flags, source, target, namespace, move, tmp_path):
    uses = {"envFrom": [{"configMapRef": {"name": "settings"}}]}
    source.create(thing("ConfigMap", "settings", data={"MODE": "a"}), namespace)
    old = source.deploy(namespace, "cart", "dev.local/cart:1", container=uses)
    source.deploy(namespace, "cart", "dev.local/cart:2", container=uses, traffic=[to(old, 90, "old"), to(LATEST, 10)])
    source.deploy(namespace, "web", "dev.local/web:1", container=uses)
    move.run()
    before, folder = target.snapshots(namespace), tmp_path / "git"
    options = {"kubeconfig": target.kubeconfig, "namespaces": [namespace], "format": "manifests", "layout": "tree"}

    def apply(*more):
        command = [program("kubectl"), "--kubeconfig", target.kubeconfig, "apply", "-k", folder, *flags, *more]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    assert f"names {old}, which these files cannot make again" in said(
        modules.succeed("kn_export", dest=folder, **options)
    )
    assert not modules.succeed("kn_export", dest=folder, **options)["changed"]
    file = folder / namespace / "service-cart.yaml"
    assert "knops" not in str(yaml.safe_load(file.read_text())).replace(namespace, "")
    apply()
    for name, was in before.items():
        now = target.get("Service", namespace, name)
        assert (now["spec"], now["metadata"]["generation"]) == (
            was.service["spec"],
            was.service["metadata"]["generation"],
        )

    file.write_text(file.read_text().replace("cart:2", "cart:3"))
    apply(*(["--force-conflicts"] if flags else []))
    cart = target.wait("Service", namespace, "cart", ready)
    assert image_of(target.get("Revision", namespace, cart["status"]["latestReadyRevisionName"])) == "dev.local/cart:3"
    assert cart["spec"]["traffic"] == before["cart"].service["spec"]["traffic"]
