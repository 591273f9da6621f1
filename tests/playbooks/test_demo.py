# SPDX-License-Identifier: GPL-3.0-or-later
from tests import demo
from tests.cluster.registry import Registry
from tests.shop import CARD_KEY, PULL_PASSWORD, SERVICES, Shop, encode
from tests.support.knative import image_of, ready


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
