# SPDX-License-Identifier: GPL-3.0-or-later
"""What acts by itself arrives dormant, follows its source, and is switched by kn_activate alone."""

import itertools
import json
import re

import pytest

from tests.cluster import crds
from tests.shop import reference
from tests.support import faults, modules
from tests.support.forwarders import shipped
from tests.support.knative import side_by_side
from tests.support.move import outcomes, thing

ALL = {"include": ["all"], "include_kinds": ["CronJob.batch"]}
CRON, KAFKA, KETTLE = "batch/v1/CronJob", "KafkaSource", "tests.example/v1/Kettle"
SINK = {"ref": reference("app")}


@pytest.fixture
def shop(source, target, namespace):
    for cluster in (source, target):
        crds.install(cluster, ["KafkaSource"])
    source.deploy(namespace, "app", "dev.local/app:1")
    pod = {"restartPolicy": "Never", "containers": [{"name": "job", "image": "dev.local/job:1"}]}
    job = {"schedule": "0 3 * * *", "jobTemplate": {"spec": {"template": {"spec": pod}}}}
    for obj in (
        thing("PingSource", "tick", spec={"schedule": "* * * * *", "sink": SINK}),
        thing("KafkaSource", "orders", spec={"consumers": 3, "consumerGroup": "shop", "sink": SINK}),
        thing("CronJob", "invoices", apiVersion="batch/v1", spec=job),
        thing("DomainMapping", f"{namespace}.example", spec=SINK),
    ):
        source.create(obj, namespace)
    source.patch(CRON, namespace, "invoices/status", {"status": {"lastScheduleTime": "2020-01-01T03:00:00Z"}})


def acting(cluster, namespace):
    """The value of each switch, and how many DomainMappings there are."""
    switches = (("PingSource", "tick", "schedule"), (KAFKA, "orders", "consumers"), (CRON, "invoices", "suspend"))
    values = [cluster.get(kind, namespace, name)["spec"][field] for kind, name, field in switches]
    return [*values, len(cluster.list("DomainMapping", namespace))]


ON, OFF = ["* * * * *", 3, False, 1], ["0 0 30 2 *", 0, True, 0]


def switch(kubeconfig, namespace, state, call=modules.succeed, **options):
    return call("kn_activate", kubeconfig=kubeconfig, namespaces=[namespace], state=state, **options)


def test_a_standby_follows_its_source_until_it_is_activated(shop, source, target, namespace, move, tenant, tmp_path):
    sync = {"dormant": True, "prune": True, "wait": False, **ALL}
    refusal = move.refused(**ALL)
    assert refusal.count("would act in both clusters. Set dormant to true") == 4
    warnings = move.run(check_mode=True, dormant=False, **ALL)["warnings"]
    assert len([text for text in warnings if "acts in both clusters" in text and "Set dormant" in text]) == 4
    assert not re.search("both clusters|consumer group", " ".join(move.run(**sync)["warnings"]))
    assert acting(target, namespace) == OFF
    move.assert_settled(**sync)

    # An import without the option switches nothing on either.
    source.patch("PingSource", namespace, "tick", {"spec": {"schedule": "5 * * * *"}})
    source.patch("DomainMapping", namespace, f"{namespace}.example", {"metadata": {"labels": {"team": "web"}}})
    assert (
        list(outcomes(move.run(wait=False, on_target_changed="fail", **ALL), "objects").values()).count("updated") == 2
    )
    assert (acting(target, namespace), move.differences(**ALL)) == (OFF, [])
    move.assert_settled(**sync)
    taken = ALL | {"include": ["eventing", "domainmappings"]}
    copy = move.backup(kubeconfig=target.kubeconfig, **taken)
    assert "knops-dormant" not in copy.read_text()
    assert modules.succeed("kn_diff", before=move.backup(**taken), after=copy)["changes"] == []

    result = switch(tenant(target, namespace, shipped("knops-activate")), namespace, "active")
    assert {(entry["was"], entry["is"]) for entry in result["objects"]} == {("dormant", "active")}
    assert acting(target, namespace) == ["5 * * * *", *ON[1:]]
    assert target.get("DomainMapping", namespace, f"{namespace}.example")["metadata"]["labels"]["team"] == "web"
    assert "lastScheduleTime" in target.get(CRON, namespace, "invoices")["status"]
    assert target.list("ConfigMap", namespace, "knops.knative/dormant") == []
    assert switch(target.kubeconfig, namespace, "active")["changed"] is False

    move.assert_settled(**sync | {"prune": False})
    said = modules.succeed("kn_verify", **move.options(**ALL))["warnings"]
    assert f"PingSource {namespace}/tick acts in both clusters" in " ".join(said)
    assert not re.search(r"activate\.yml|example acts in both", " ".join(said))
    source.deploy(namespace, "app", "dev.local/app:2")
    assert "To fail back" in move.refused(**sync)


def test_what_is_held_back_is_pruned_and_holds_no_secret(source, target, namespace, move, kettles):
    source.deploy(namespace, "app", "dev.local/app:1")
    source.create(thing("Secret", "keys", stringData={"key": "hunter2"}), namespace)
    spec = {"sink": SINK, "secretRef": {"name": "keys"}}
    for name in ("one", "two"):
        source.create(thing("Kettle", name, apiVersion="tests.example/v1", spec=spec), namespace)
    sync = {"dormant": True, "prune": True, "include": ["all"]}
    assert not re.search("No controller|Not copied", " ".join(move.run(**sync)["warnings"]))
    records = json.dumps(target.list("ConfigMap", namespace))
    assert target.list(KETTLE, namespace) == [] and "hunter2" not in records and "aHVudGVyMg" not in records

    source.delete(KETTLE, namespace, "one")
    assert [found["name"] for found in move.differences(include=["all"])] == ["one"]
    assert outcomes(move.run(**sync), "objects") == {"one": "pruned", "two": "unchanged", "keys": "unchanged"}

    said = switch(source.kubeconfig, namespace, "dormant", modules.fail)["msg"]
    assert re.search(
        rf"kubectl --kubeconfig \S+ --context \S+ annotate kettles.tests.example two --namespace {namespace}", said
    )
    switch(target.kubeconfig, namespace, "active")
    assert [obj["spec"] for obj in target.list(KETTLE, namespace)] == [spec]

    source.patch(KETTLE, namespace, "two", {"metadata": {"annotations": {"knops.knative/may-hold-back": "true"}}})
    for state, specs in (("dormant", []), ("active", [spec])):
        switch(source.kubeconfig, namespace, state)
        assert [obj["spec"] for obj in source.list(KETTLE, namespace)] == specs


def test_what_is_held_back_in_many_namespaces_is_seen_with_few_lists(source, target, new_namespace, proxy, tenant):
    namespaces = [new_namespace() for _ in range(5)]
    side_by_side(lambda name: source.deploy(name, "app", "dev.local/app:1"), namespaces)
    for name in namespaces:
        source.create(thing("DomainMapping", f"{name}.example", spec=SINK), name)
    link, taken = proxy(source), {"namespaces": namespaces, "include": ["domainmappings"]}
    sync = {"kubeconfig": target.kubeconfig, "source": {"kubeconfig": link.kubeconfig}, "dormant": True, **taken}

    assert modules.succeed("kn_import", verify=True, **sync)["matches"]
    assert [r.path for r in link.requests if re.search(r"knative\.dev/.*/namespaces/", r.path)] == []

    # This user may list all DomainMappings at once, but not the ConfigMaps that hold some back.
    knative = {"apiGroups": ["serving.knative.dev"], "resources": ["*"], "verbs": ["get", "list"]}
    own = {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list"]}
    login = tenant(target, namespaces[0], [own], cluster_rules=[knative])
    objects = modules.succeed("kn_export", kubeconfig=login, **taken)["bundle"]["objects"]
    assert [obj["metadata"]["name"] for obj in objects] == [f"{namespaces[0]}.example"]


def test_the_source_is_as_it_was_after_being_cut_off_at_any_write(shop, source, namespace, proxy, tenant):
    def state():
        found = [source.list(kind, namespace)[0] for kind in ("PingSource", KAFKA, CRON, "DomainMapping", "Service")]
        managers = [[e for e in obj["metadata"]["managedFields"] if not e.get("subresource")] for obj in found]
        return [(obj["spec"], obj["metadata"].get("annotations") or {}) for obj in found], managers

    before, link = state(), proxy(tenant(source, namespace, shipped("knops-activate")))
    for write in itertools.count(1):
        was_cut = False
        for wanted, values in (("dormant", [*OFF[:3], 1]), ("active", ON)):
            link.reset()
            link.cut_from(write, faults.FORBIDDEN)
            was_cut |= "failed" in switch(link.kubeconfig, namespace, wanted, modules.attempt, **ALL)
            link.reset()
            switch(link.kubeconfig, namespace, wanted, **ALL)
            assert acting(source, namespace) == values
        assert state() == before
        if not was_cut:
            break
    assert write > 7

    link = proxy(
        tenant(source, namespace, [r for r in shipped("knops-activate") if r["resources"] != ["cronjobs/status"]])
    )
    said = switch(link.kubeconfig, namespace, "dormant", modules.fail, **ALL)["msg"]
    assert ("cronjobs/status" in said, "knops-activate" in said, link.writes) == (True, True, [])
