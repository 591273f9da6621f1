"""The whole move, without Ansible: its plan, its waves and its status. No request flows here."""

import json
import re

from ansible_collections.knops.knative.plugins.module_utils._report.table import table

from tests.shop import reference
from tests.support import faults, modules
from tests.support.forwarders import shipped
from tests.support.move import said, thing
from tests.support.moving import CRON, codes, cron_job, everywhere

ARGO = {"metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "shop:batch/CronJob:shop/invoices"}}}


def traces(cluster, namespace):
    found = [obj for kind in ("Service", "PingSource", CRON, "Revision") for obj in cluster.list(kind, namespace)]
    return set(re.findall(r"knops\.knative/(?:claim|receiving|activated|shift)|knops-forwarder", json.dumps(found)))


def test_one_preview_shows_and_approves_the_whole_move(moving, source, target, namespace, tenant, tmp_path):
    preview = moving.run("cutover", check_mode=True, diff=True)
    assert moving.writes == []
    for line in (
        f"{namespace}/stock: created",
        f"{namespace}/stock: forward 50% of its requests",
        f"{namespace}/mailer: forward 100% of its requests",
        f"CronJob {namespace}/invoices: switch off at the source",
        f"PingSource {namespace}/tick: switch on at the target",
    ):
        assert line in preview["diff"]["prepared"]
    assert codes(moving.refused("cutover", steps=[100], expect_plan=preview["plan_id"])) == {"plan-not-approved"}

    target.ensure_namespace(namespace)
    cron_jobs = [{"apiGroups": ["batch"], "resources": ["cronjobs"], "verbs": ["get", "list", "create", "patch"]}]
    of_source = shipped("knops-export", "knops-export-all", "knops-shift", "knops-activate")
    of_target = shipped("knops-import", "knops-import-all", "knops-activate")
    tenants = moving.elsewhere([tenant(source, namespace, of_source), tenant(target, namespace, of_target + cron_jobs)])
    plan_id = tenants.run("cutover", check_mode=True)["plan_id"]
    result = tenants.run("cutover", expect_plan=plan_id, report=tmp_path / "move.md")

    assert (moving.shares(), moving.active()) == ({"mailer": 100, "stock": 100}, everywhere("new"))
    shown = "\n".join(table(result))
    assert re.search(rf"{namespace}/stock +updated +created +0% -> 100%", shown)
    assert re.search(rf"CronJob {namespace}/invoices +source -> target", shown)
    report = (tmp_path / "move.md").read_text()
    assert all(words in report for words in ("create Broker", "forward 50%", "switch on at the target"))
    tenants.reset()
    again = tenants.run("cutover")
    assert (again["changed"], tenants.writes) == (False, [])
    assert "without that forwarding" not in said(again)

    tenants.run("rollback", expect_plan="plan-of-another-run")
    assert (moving.shares(), moving.active()) == ({"mailer": 0, "stock": 0}, everywhere("old"))
    assert traces(source, namespace) == traces(target, namespace) == set()
    tenants.reset()
    assert (tenants.run("rollback")["changed"], tenants.writes) == (False, [])


def test_all_that_can_be_known_is_refused_before_the_first_write(moving, source, namespace, tenant, kettles):
    assert "watch_seconds is -1" in moving.refused("cutover", watch_seconds=-1)["msg"]
    assert "Cannot read steps" in moving.refused("cutover", steps=[50, 10])["msg"]
    assert "go round in a loop" in moving.refused("cutover", forward_to=None)["msg"]

    rules = [rule for rule in shipped("knops-activate") if rule["resources"] != ["cronjobs/status"]]
    login = tenant(source, namespace, shipped("knops-export", "knops-export-all", "knops-shift") + rules)
    assert "the Role knops-activate" in moving.elsewhere([login, moving.target]).refused("cutover")["msg"]

    source.patch(CRON, namespace, "invoices", ARGO)
    spec = {"sink": {"ref": reference("stock")}}
    source.create(thing("Kettle", "boils", apiVersion="tests.example/v1", spec=spec), namespace)
    assert codes(moving.refused("cutover")) == {"would-be-reverted", "no-switch"}


def test_each_schedule_moves_with_its_wave(moving, source, target, namespace):
    first = moving.run("cutover", "stock")
    assert moving.active() == {"tick": "old", "restock": "new", "invoices": "old"}
    assert f"it moves with the last of {namespace}/mailer" in said(first)

    moving.run("cutover", "mailer")
    assert moving.active() == everywhere("new")

    moving.run("rollback", "stock")
    assert moving.shares() == {"mailer": 100, "stock": 0}
    assert moving.active() == {"tick": "old", "restock": "old", "invoices": "new"}

    moving.run("cutover", "stock")
    assert moving.active() == everywhere("new")

    target.create(cron_job("made-here"), namespace)
    moving.run("rollback", "mailer")
    assert moving.active() == {"tick": "old", "restock": "new", "invoices": "old"}
    assert moving.active({"made-here": CRON}) == {"made-here": "new"}
    assert f"CronJob {namespace}/made-here is active in neither cluster" in said(moving.run("rollback", "stock"))


def test_maps_hold_for_requests_and_schedules_alike(moving, target, namespace, new_namespace):
    into = new_namespace(at=[])
    maps = {"namespace_map": {namespace: into}, "name_map": {f"{namespace}/stock": "store"}}

    moving.run("cutover", "stock", steps=[100], **maps)

    assert moving.active()["restock"] == "" and not target.get(CRON, into, "restock")["spec"]["suspend"]
    moving.run("rollback", "stock", **maps)
    assert moving.active()["restock"] == "old" and target.get(CRON, into, "restock")["spec"]["suspend"]


def test_a_service_does_not_move_before_the_consumers_of_its_events(moving, source, namespace):
    sink = {"name": "SINK", "value": f"http://broker-ingress.knative-eventing.svc.cluster.local/{namespace}/main"}
    source.deploy(namespace, "stock", "dev.local/stock:2", container={"env": [sink]})

    result = moving.refused("cutover", "stock")

    assert codes(result) == {"consumer-stays"} and f"{namespace}/mailer" in result["msg"]
    assessed = modules.succeed("kn_info", kubeconfig=source.kubeconfig, namespaces=[namespace], include=["all"])
    assert assessed["waves"] == [[f"{namespace}/mailer"], [f"{namespace}/stock"]]


def test_a_resumed_run_takes_each_service_through_the_steps_that_it_has_not_passed(moving):
    moving.run("cutover", "stock", steps=[10, 50])

    result = moving.run("cutover", steps=[10, 50, 100])

    taken = {s["name"]: re.findall(r"forward (\d+)%", " ".join(s["changes"])) for s in result["services"]}
    assert taken == {"mailer": ["10", "50", "100"], "stock": ["100"]}


def test_the_status_says_where_things_stand_with_either_cluster_down(moving, source, target, namespace):
    def status():
        moving.reset()
        result = moving.attempt("status")
        assert moving.writes == []
        return result, "\n".join(table(result))

    moving.run("cutover", steps=[10])
    result, shown = status()
    assert re.search(rf"{namespace}/stock +moving +10% +20\d\d-\S+Z", shown)
    assert re.search(rf"PingSource {namespace}/tick +source", shown) and "Run cutover.yml to go on" in shown
    assert result["source_is_needed"] and not result.get("failed")

    moving.run("cutover")
    result, shown = status()
    assert "requests for" in shown and result["services"][0]["requests"] > 0
    for link, expected in ((moving.old, "unknown"), (moving.new, "100%")):
        link.before = lambda _request: faults.RESET
        result, shown = status()
        assert re.search(rf"{namespace}/stock +mov\w+ +{expected}", shown) and not result.get("failed")
        link.before = lambda _request: None

    source.patch(CRON, namespace, "invoices", {"spec": {"suspend": False}})
    assert codes(status()[0]) == {"active-in-both"}
    moving.run("activate")
    assert moving.active() == everywhere("new")
