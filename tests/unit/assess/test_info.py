# SPDX-License-Identifier: GPL-3.0-or-later
"""kn_info on files, with no cluster."""

import json

import pytest
import yaml
from ansible_collections.knops.knative.plugins.module_utils._report.table import table
from ansible_collections.knops.knative.plugins.modules import kn_import, kn_info
from markdown_it import MarkdownIt
from pyrage import x25519

from tests.support.modules import fail, succeed
from tests.unit.report.manifests import calling, ksvc, thing

EVENTING, SOURCES = "eventing.knative.dev/v1", "sources.knative.dev/v1"
HUB = {"ref": {"apiVersion": EVENTING, "kind": "Broker", "name": "hub"}}
LEDGER = {"apiVersion": "serving.knative.dev/v1", "kind": "Service", "name": "ledger"}
FRAUD = {"apiVersion": "serving.knative.dev/v1", "kind": "Service", "name": "fraud"}
APPLICATION = [
    ksvc("pay/ledger", "old.example/pay/ledger:1", envFrom=[{"secretRef": {"name": "login"}}]),
    ksvc("pay/fraud", "old.example/pay/fraud:1", env=calling("pay/ledger")),
    ksvc("shop/web", "nginx:1", env=[*calling("pay/fraud"), {"name": "CACHE", "value": "redis:6379"}]),
    thing("Secret", "pay/login", stringData={"password": "hunter2-value"}),
    thing("Broker", "pay/hub", EVENTING, spec={}),
    thing("Trigger", "pay/paid", EVENTING, spec={"broker": "hub", "subscriber": {"ref": LEDGER}}),
    thing("PingSource", "pay/tick", SOURCES, spec={"schedule": "* * * * *", "sink": HUB}),
    thing("SinkBinding", "pay/alerts", SOURCES, spec={"subject": FRAUD, "sink": HUB}),
]
FLOWS = [
    ("Broker pay/hub", "Trigger pay/paid"),
    ("PingSource pay/tick", "Broker pay/hub"),
    ("SinkBinding pay/alerts", "Broker pay/hub"),
    ("Trigger pay/paid", "pay/ledger"),
    ("pay/fraud", "SinkBinding pay/alerts"),
]


@pytest.fixture
def src(tmp_path):
    (tmp_path / "app.yaml").write_text(yaml.safe_dump_all(APPLICATION))
    return tmp_path / "app.yaml"


def test_it_lists_services_with_their_calls_images_and_waves(src):
    result = succeed("kn_info", src=src, image_map={"old.example": "new.example"})
    fraud, ledger, web = result["services"]
    assert (ledger["uses"], ledger["ready"], ledger["traffic"][0]["percent"]) == (["Secret pay/login"], None, 100)
    assert (fraud["calls"], web["calls"], web["calls_outside"]) == (["pay/ledger"], ["pay/fraud"], ["shop/redis"])
    assert result["waves"] == [["pay/ledger"], ["pay/fraud"], ["shop/web"]]
    assert {"source": "old.example/pay/fraud:1", "target": "new.example/pay/fraud:1", "digest": None} in result[
        "images"
    ]
    assert result["left_behind"] == [{"namespace": "shop", "name": "redis", "kind": "Service"}]
    assert "hunter2" not in json.dumps(result)
    lines = table(result)
    assert any(line.startswith("BY HAND  shop/web calls redis") for line in lines)
    assert any(line.startswith("WARNING  image_map does not move index.docker.io/library/nginx") for line in lines)
    assert lines[-2:] == ["IMAGES   3, from 2 registries", "WAVES    1: pay/ledger   2: pay/fraud   3: shop/web"]


def test_a_wave_selects_its_services_whatever_the_maps(src):
    maps = {"namespace_map": {"pay": "money"}, "name_map": {"ledger": "books"}}
    for wave in succeed("kn_info", src=src, **maps)["waves"]:
        assert succeed("kn_info", src=src, names=wave, **maps)["waves"] == [wave]


@pytest.mark.parametrize("include", [None, ["configmaps"]])
def test_events_are_followed_also_where_eventing_stays_behind(src, include):
    result = succeed("kn_info", src=src, **({"include": include} if include else {}))
    assert [(flow["sender"], flow["receiver"]) for flow in result["events"]] == FLOWS
    assert ("Trigger" in [entry["kind"] for entry in result["left_behind"]]) == bool(include)
    assert any(line.startswith("BY HAND  Left behind: Broker") for line in table(result)) == bool(include)


def test_what_kn_validate_refuses_blocks(tmp_path):
    broken, src = ksvc("shop/cart"), tmp_path / "app.yaml"
    broken["spec"]["traffic"] = [{"revisionName": "cart-lost", "percent": 100}]
    src.write_text(yaml.safe_dump(broken))
    result, (expected,) = succeed("kn_info", src=src), fail("kn_validate", src=src)["findings"]
    assert result["findings"] == [expected | {"effect": "blocks"}]
    assert (result["services"][0]["effect"], result["services"][0]["ready"]) == ("blocks", None)
    assert any(line.startswith("BLOCKS   shop/cart: spec.traffic") for line in table(result))
    assert "cart-lost" in fail("kn_info", src=src, strict=True)["msg"]


def test_it_takes_an_option_as_the_import_does():
    ours, theirs = (module.ARGUMENTS["argument_spec"] for module in (kn_info, kn_import))
    assert [name for name in ours.keys() & theirs.keys() if ours[name] != theirs[name]] == []


def test_a_sealed_backup_is_listed_without_its_key(src, tmp_path):
    succeed("kn_convert", src=src, dest=tmp_path / "sealed.yaml", recipients=[x25519.Identity.generate().to_public()])
    assert succeed("kn_info", src=tmp_path / "sealed.yaml", strict=True)["summary"]["services"] == 3


@pytest.mark.parametrize("form", ["json", "md", "html"])
def test_the_report_has_it_all_and_values_stay_text(src, tmp_path, form):
    report = tmp_path / f"report.{form}"
    odd = {"spec": {"template": {"spec": {"containers": [{"image": "r.example/<i>x</i>"}]}}}}
    patches = [{"when": "metadata.name == 'ledger'", "merge": odd}]
    succeed("kn_info", src=src, report=report, patches=patches)
    text = report.read_text()
    for fact in (str(src), "calls redis", "old.example/pay/fraud:1", "Secret pay/login", "PingSource pay/tick"):
        assert fact in text
    assert "hunter2" not in text
    if form != "json":
        page = MarkdownIt().enable("table").render(text) if form == "md" else text
        assert "&lt;i&gt;x" in page and "<i>" not in page
    assert ("<svg" in text) == (form == "html")
