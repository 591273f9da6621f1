# SPDX-License-Identifier: GPL-3.0-or-later
"""`make demo`: with clusters of its own, and with those of the tests, in which its work can be seen."""

import os
import signal
import subprocess
import sys

import pytest

from tests import demo
from tests.cluster.registry import Registry
from tests.playbooks.running import ROOT, environment, short_name
from tests.shop import CARD_KEY, PULL_PASSWORD, SERVICES, Shop, encode
from tests.support.knative import image_of, ready


@pytest.fixture
def process(tmp_path):
    env = environment(tmp_path, SOURCE_KUBECONFIG="", TARGET_KUBECONFIG="")
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [sys.executable, "-m", "tests.demo"]
    with subprocess.Popen(command, cwd=ROOT, env=env, text=True, start_new_session=True, **streams) as started:
        yield started
        started.terminate()


def running(folder):
    """The command lines that name the folder's TMPDIR, as those of the clusters' programs do."""
    lines = subprocess.run(["ps", "-Aww", "-o", "args"], capture_output=True, text=True, check=True).stdout
    return [line for line in lines.splitlines() if str(short_name(folder / "tmp")) in line]


def test_it_shows_both_sides_and_stops_its_clusters(process, tmp_path):
    output = process.stdout.read()
    assert process.wait() == 0, output
    assert "WAVES    1: shop/mailer, shop/stock   2: shop/cart, shop/checkout   3: shop/storefront" in output
    assert "The target, namespace store" in output
    assert running(tmp_path) == []


def test_ctrl_c_stops_its_clusters(process, tmp_path):
    assert any("3. Migrate" in line for line in process.stdout)
    assert any("Import the Services" in line for line in process.stdout)
    assert running(tmp_path)
    os.killpg(process.pid, signal.SIGINT)
    output = process.stdout.read()
    assert process.wait() == 130
    assert "Traceback" not in output
    assert running(tmp_path) == []
    assert list(tmp_path.glob("tmp/knops-*")) == []


def test_the_shop_moves_whole_and_leaks_nothing(source, target, new_namespace, cluster_settings, tmp_path, capfd):
    address = cluster_settings.get("TEST_REGISTRY")
    shop, into = Shop(new_namespace(), address and Registry(address)), new_namespace(at=[])
    try:
        # The demo itself stops where a second run changes anything.
        demo.present(source, target, shop, into, tmp_path, "-vvvv", "--diff")
    finally:
        for cluster, domain in zip((source, target), shop.domains, strict=True):
            cluster.delete("ClusterDomainClaim", None, domain)

    before, after = source.snapshots(shop.namespace), target.snapshots(into)
    assert set(after) == set(SERVICES)
    for name, found in after.items():
        assert ready(found.service)
        assert found.split == before[name].split
        assert all(image_of(revision).startswith(shop.registries[1]) for revision in found.revisions.values())
    assert target.get("ConfigMap", into, "settings")["data"]["GREETING"] == "Hello, {{ name }}"
    assert target.get("Secret", into, "payments")["data"] == {"CARD_KEY": encode(CARD_KEY)}
    assert target.get("Secret", into, "registry")["data"] == source.get("Secret", shop.namespace, "registry")["data"]
    assert target.get("ServiceAccount", into, "shop")["imagePullSecrets"] == [{"name": "registry"}]
    assert target.get("DomainMapping", into, shop.domains[1])["spec"]["ref"]["name"] == "storefront"
    assert target.get("Trigger", into, "order-placed")["spec"]["subscriber"]["ref"].get("namespace", into) == into
    assert target.get("Broker", into, "orders")
    assert target.get("PingSource", into, "newsletter")["spec"]["schedule"] == "0 3 * * *"

    called = {entry["value"] for entry in after["cart"].service["spec"]["template"]["spec"]["containers"][0]["env"]}
    assert f"http://stock.{into}.svc.cluster.local" in called
    assert "<svg" in (tmp_path / "assessment.html").read_text()

    assert "CARD_KEY" in (tmp_path / "shop.yaml").read_text()
    output = "".join(capfd.readouterr())
    assert f"BY HAND  Not copied: PodDisruptionBudget {shop.namespace}/cart (it selects" in output
    assert demo.leaks(tmp_path, output) == []


def test_the_search_finds_a_secret_in_any_form(tmp_path):
    texts = [CARD_KEY, *(encode(f"{'{' * offset}{PULL_PASSWORD}}}") for offset in range(4))]
    for number, text in enumerate(texts):
        (tmp_path / str(number)).write_text(text)
    (tmp_path / "clean").write_text("nothing")
    assert len(demo.leaks(tmp_path, encode(CARD_KEY))) == len(texts) + 1
