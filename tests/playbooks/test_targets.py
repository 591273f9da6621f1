# SPDX-License-Identifier: GPL-3.0-or-later
"""Many targets through an inventory. The regions are namespaces of the one target cluster."""

import json
import re

import pytest
import yaml
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError
from ansible_collections.knops.knative.plugins.plugin_utils._approval import given_plan
from ansible_collections.knops.knative.plugins.plugin_utils._inventory import own_path

from tests.playbooks.running import play


@pytest.fixture
def regions(source, target, namespace, new_namespace, tmp_path):
    """regions(**changes): an inventory of eu, us and asia, with those changes to their variables."""
    source.deploy(namespace, "cart", "dev.local/cart:1")

    def write(**changes):
        into = {host: new_namespace(at=[]) for host in ("eu", "us", "asia")}
        hosts = {
            host: {"migrate_target_kubeconfig": str(target.kubeconfig), "migrate_namespace_map": {namespace: name}}
            | changes.get(host, {})
            for host, name in into.items()
        }
        shared = {"migrate_source_kubeconfig": str(source.kubeconfig), "migrate_namespaces": namespace}
        group = {"hosts": hosts, "vars": shared | {"ansible_connection": "ssh"}}
        (tmp_path / "inventory.yml").write_text(yaml.safe_dump({"regions": group}, sort_keys=False))
        return into

    return write


def test_each_host_is_a_target_with_its_own_report(regions, target, tmp_path):
    into = regions()
    output = play(tmp_path, "migrate.yml", "-i", "inventory.yml", "--limit=!asia", hosts="regions", report="run.json")
    for host in ("eu", "us"):
        assert f"\n[{host}] 1/1 {into[host]}/cart created" in output
        assert re.search(rf"^{host} +ok +1 +0 ", output, re.MULTILINE)
        (service,) = json.loads((tmp_path / f"run-{host}.json").read_text())["services"]
        assert service["url"] == target.get("Service", into[host], "cart")["status"]["url"]
    assert target.get("Namespace", None, into["asia"]) is None
    assert output.count("\nHOST ") == 1
    assert "2 hosts: 2 ok" in output


def test_a_serial_rollout_stops_at_the_first_failure_and_is_summed_up(regions, target, tmp_path):
    into = regions(us={"migrate_target_context": "absent"})
    output = play(tmp_path, "migrate.yml", "-i", "inventory.yml", hosts="regions", serial="1", fails=True)
    assert output.count("\nHOST ") == 1
    verdicts = re.findall(r"^(eu|us|asia) +(ok|failed|not started)  ", output, re.MULTILINE)
    assert verdicts == [("eu", "ok"), ("us", "failed"), ("asia", "not started")]
    assert target.get("Service", into["eu"], "cart")
    assert target.get("Namespace", None, into["asia"]) is None


def test_a_host_that_names_no_cluster_is_refused_and_the_others_go_on(regions, tmp_path):
    regions(asia={"migrate_target_kubeconfig": ""})
    output = play(tmp_path, "migrate.yml", "-i", "inventory.yml", "--check", "-l", "us,asia", hosts="all", fails=True)
    assert "The host asia names no target cluster" in output
    assert "2 hosts: 1 ok, 1 failed" in output


@pytest.mark.parametrize(
    ("playbook", "inventory", "variables", "said"),
    [
        ("verify.yml", "eu\nus", {}, "The inventory's hosts (eu, us) are not used"),
        ("verify.yml", "eu\n[all:vars]\nmigrate_hosts=eu", {}, "give it as an extra variable"),
        ("backup.yml", "eu\nus", {"hosts": "all", "file": "shop.yaml"}, "over one another"),
    ],
)
def test_an_inventory_is_not_misused_in_silence(playbook, inventory, variables, said, tmp_path):
    (tmp_path / "inventory").write_text(inventory)
    assert said in " ".join(play(tmp_path, playbook, "-i", "inventory", fails=True, **variables).split())


@pytest.mark.parametrize(
    ("path", "is_shared", "is_host_variable", "expected"),
    [
        ("out/run.html", False, False, "out/run-eu.html"),
        ("out/run.html", True, True, "out/run-eu.html"),
        ("reuters.html", False, False, "reuters-eu.html"),
        ("eu-and-us.html", True, True, "eu-and-us-eu.html"),
        ("eu/run.html", False, False, "eu/run.html"),
        ("frankfurt.html", False, True, "frankfurt.html"),
    ],
)
def test_no_two_hosts_share_a_report(path, is_shared, is_host_variable, expected):
    assert own_path(path, "eu", is_shared, is_host_variable) == expected


def test_each_host_may_have_its_own_plan():
    assert [given_plan(value, "eu") for value in ("", " ab12 ", "eu=ab12,us=cd34", {"eu": "ab12"})] == [
        None,
        *["ab12"] * 3,
    ]
    with pytest.raises(KnopsError, match="no plan for asia"):
        given_plan("eu=ab12", "asia")
