# SPDX-License-Identifier: GPL-3.0-or-later
"""kn_shift's writes. No request flows here: tests/pods/test_cutover.py has those."""

import itertools
import os
import signal
import threading
from collections import Counter
from contextlib import ExitStack

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup import shifted
from ansible_collections.knops.knative.plugins.module_utils._cutover.shift import caddy, run, verdict
from ansible_collections.knops.knative.plugins.module_utils._report.table import table
from ansible_collections.knops.knative.plugins.module_utils._restore.checks import requests

from tests.cluster.api import until
from tests.support import faults, modules
from tests.support.forwarders import Forwarders, shipped
from tests.support.knative import LATEST, to
from tests.support.move import thing
from tests.support.moving import codes
from tests.support.policy import routes_held_up

SPLIT = [("app-00001", 70, "stable"), ("app-00002", 30, "")]
WAY = {"forward_to": "http://ingress.new.test", "forwarder_image": "dev.local/caddy:2", "watch_seconds": 0}


class Shifting:
    def __init__(self, move, link):
        self.move, self.link, self.forwarders = move, link, Forwarders(link)

    def attempt(self, percent, **options):
        sides = {"kubeconfig": self.link.kubeconfig, "target": {"kubeconfig": self.move.target.kubeconfig}}
        return modules.attempt("kn_shift", percent=percent, namespaces=[self.move.namespace], **sides | WAY | options)

    def cut_over(self):
        sides = {"kubeconfig": self.move.target.kubeconfig, "source": {"kubeconfig": self.link.kubeconfig}}
        watched = WAY | {"watch_seconds": 1, "steps": [10, 50, 100]}
        return modules.attempt("_move", wish="cutover", namespaces=[self.move.namespace], **sides | watched)

    def to(self, percent, **options):
        result = self.attempt(percent, **options)
        assert not result.get("failed"), result["msg"]
        return result

    def refused(self, percent, **options):
        self.link.reset()
        result = self.attempt(percent, **options)
        assert (result["failed"], self.link.writes) == (True, [])
        return result["msg"]

    def split(self):
        served = self.move.source.snapshot(self.move.namespace, "app").split
        return [("forwarder" if "forwarder" in name else name, *rest) for name, *rest in served]

    def state(self):
        """All that a shift must leave as it was."""
        found = self.move.source.snapshot(self.move.namespace, "app")
        meta = found.service["metadata"]
        notes = {key: value for key, value in meta["annotations"].items() if not key.endswith("/lastModifier")}
        managers = {e["manager"]: e["fieldsV1"] for e in meta["managedFields"] if not e.get("subresource")}
        return found.service["spec"], notes, managers, sorted(found.revisions), found.split


def backed_up(move):
    """Knative itself notes who has last changed the spec."""
    return [line for line in move.backup().read_text().splitlines() if "last-modifier" not in line]


@pytest.fixture
def shift(source, namespace, move, proxy, tenant):
    source.deploy(namespace, "app", "dev.local/app:1")
    source.deploy(namespace, "app", "dev.local/app:2", traffic=[to("app-00001", 70, "stable"), to(LATEST, 30)])
    move.run()
    return Shifting(move, proxy(tenant(source, namespace, shipped("knops-shift"))))


def test_there_and_back_with_the_shipped_role(shift, move, source, namespace, tmp_path):
    before, backup = shift.state(), backed_up(move)
    preview = shift.to(10, check_mode=True)
    assert (preview["changed"], shift.link.writes) == (True, [])
    assert "not the approved one" in shift.refused(50, expect_plan=preview["plan_id"])

    shift.to(10, expect_plan=preview["plan_id"])
    assert shift.split() == [("app-00001", 63, "stable"), ("app-00002", 27, ""), ("forwarder", 10, "")]
    shift.forwarders.callers = {}
    result = shift.to(100, report=tmp_path / "report.html")
    assert shift.split()[2:] == [("forwarder", 0, "stable"), ("forwarder", 100, "")]
    assert "no request was forwarded" in result["warnings"][0]
    assert (
        f"Point the DNS name app.{namespace}.example.com at ingress.new.test" in (tmp_path / "report.html").read_text()
    )
    shift.link.reset()
    assert (shift.to(100)["changed"], shift.link.writes) == (False, [])

    assert backed_up(move) == backup
    assert any("forwards 100%" in text for text in move.assert_settled()["warnings"])

    # The way back needs no target.
    shift.to(0, target=None)
    assert shift.state() == before
    assert shift.to(0, target=None)["changed"] is False


def test_a_deploy_during_a_shift_is_named_carried_over_and_kept(shift, move, source, target, namespace):
    shift.to(50)
    source.deploy(namespace, "app", "dev.local/app:3")
    assert "the target differs" in shift.refused(100)
    warnings = modules.succeed("kn_verify", **move.options(strict=False))["warnings"]
    assert any("app-00003 was deployed at the source during the shift" in text for text in warnings)

    move.run()
    shift.to(100)
    shift.to(0)

    assert shift.split() == target.snapshot(namespace, "app").split == [SPLIT[0], ("app-00003", 30, "")]


def test_all_requests_are_back_before_any_forwarder_is_removed(shift, move, source, namespace, monkeypatch):
    source.deploy(namespace, "web", "dev.local/web:1")
    move.run()
    shift.to(100)
    # As in a fleet with more Services than are shifted at once.
    monkeypatch.setattr(run, "_SIDE_BY_SIDE", 1)
    shift.link.reset()

    shift.to(0)

    writes = [w.method for w in shift.link.writes if w.method == "DELETE" or b"percent" in w.body]
    assert [method for method, _ in itertools.groupby(writes)] == ["PATCH", "DELETE"]


def test_a_step_that_fails_goes_back_to_0(shift):
    before = shift.state()
    shift.to(10)
    shift.forwarders.callers = {200: 90, 503: 10}
    assert "10 of 100 requests to the target failed" in shift.attempt(50)["msg"]
    assert shift.state() == before

    shift.forwarders.callers, shift.forwarders.asked[caddy.WAY_TO_TARGET] = {}, 404
    shift.link.reset()
    assert "does not reach" in shift.attempt(10)["msg"]
    assert not [request for request in shift.link.writes if b"percent" in request.body]
    assert shift.state() == before


def test_ctrl_c_goes_back_to_0_and_keeps_the_forwarder_until_the_route_has_let_go(shift, source, namespace):
    before, lag, served_at_removal = shift.state(), ExitStack(), []
    caught_up = threading.Event()
    lag.callback(caught_up.set)

    def interrupt(_request):
        until(lambda: len(shift.split()) == 3, "the Route to forward")
        lag.enter_context(routes_held_up(source, namespace))
        os.kill(os.getpid(), signal.SIGINT)

    def watch_lags(request):
        """So the run's copy of the Route is from before the step, and looks like the end of the way back."""
        if request.is_watch and request.path.endswith("/routes"):
            caught_up.wait()
        if request.method == "DELETE":
            served_at_removal.append(shift.split())

    shift.link.before = watch_lags
    shift.link.at_write(3, interrupt)
    shift.link.at_write(4, lambda _request: threading.Timer(2, lag.close).start())

    assert "interrupted" in shift.attempt(10, watch_seconds=600)["msg"]

    assert served_at_removal == [SPLIT]
    assert shift.state() == before


def test_a_run_that_is_cut_off_at_any_write_is_finished_or_taken_back(shift):
    before, cuts = shift.state(), Counter()
    for write in itertools.count(1):
        # Each of these ends where the next one starts.
        were_cut = {}
        for percent, then in ((100, 100), (0, 0), (100, 0)):
            shift.link.reset()
            shift.link.cut_from(write, faults.FORBIDDEN)
            were_cut[percent, then] = bool(shift.attempt(percent).get("failed"))
            has_passed = sum(b"watched" in w.body for w in shift.link.writes if not w.fault) == 2
            shift.link.reset()
            result = shift.to(then)
            if then:
                assert shift.split()[-1] == ("forwarder", 100, "")
                assert result["services"][0]["percent_before"] == (100 if has_passed else 0)
            else:
                assert shift.state() == before
        cuts.update(were_cut)
        if not any(were_cut.values()):
            break
    assert min(cuts.values()) >= 3


def test_a_forwarder_is_held_to_a_pod_only_while_a_step_is_watched(shift, source, namespace):
    def least():
        found = source.snapshot(namespace, "app").revisions
        (notes,) = [obj["metadata"]["annotations"] for name, obj in found.items() if "forwarder" in name]
        return notes["autoscaling.knative.dev/min-scale"]

    while_watched = set()
    shift.link.after = lambda request: request.path.endswith("/metrics") and while_watched.add(least())
    for percent in (10, 50):
        shift.to(percent)
        assert (while_watched, least()) == ({"1"}, "0")

    # This run is cut off once it has woken the forwarder.
    shift.link.reset()
    shift.link.cut_from(3, faults.FORBIDDEN)
    assert shift.attempt(100)["failed"] and least() == "1"
    shift.link.reset()
    assert shift.to(50)["changed"] and least() == "0"


def test_a_target_that_is_slow_to_wake_gets_its_share_once_it_answers(shift, monkeypatch):
    monkeypatch.setattr(requests, "WARM_UP_SECONDS", 0)
    unanswered = [faults.RESET] * 3
    shift.link.before = lambda request: unanswered.pop() if request.method == "HEAD" and unanswered else None

    shift.to(10)

    seen = [r.fault or r.method for r in shift.link.requests if r.method == "HEAD" or b"percent" in r.body]
    assert seen[:5] == [*[faults.RESET] * 3, "HEAD", "PATCH"]


def test_a_watched_move_takes_three_forwarders_and_starts_each_during_the_watch_before(
    shift, source, namespace, monkeypatch
):
    seen, look = [], verdict.Watch.look

    def early_look(watch, now, elapsed, *counts):
        # On a busy machine, the first look would come so late that it ends a watch of one second.
        look(watch, now, elapsed if watch.elapsed else 0.1, *counts)

    def note(request):
        if request.path.endswith("/metrics"):
            found = source.snapshot(namespace, "app")
            present = {shifted.weight_of(name) for name in found.revisions if shifted.is_forwarder(name)}
            routed = [(shifted.weight_of(t["revisionName"]), t["percent"]) for t in shifted.forwarded(found.service)]
            seen.append((shifted.percent(found.service), routed[:1], present))

    shift.link.after = note
    monkeypatch.setattr(verdict.Watch, "look", early_look)
    (service,) = shift.cut_over()["services"]

    for moment in ((10, [(50, 20)], {50}), (50, [(50, 100)], {50, 100}), (100, [(100, 100)], {100, None})):
        assert moment in seen
    assert [(step["percent"], step["passed"]) for step in service["steps"]] == [(10, True), (50, True), (100, True)]
    assert service["steps"][2]["source"] == service["steps"][1]["source"]
    (last,) = filter(shifted.is_forwarder, source.snapshot(namespace, "app").revisions)
    assert shifted.weight_of(last) is None and len(shift.split()) == 4
    assert shift.cut_over()["changed"] is False


def test_a_target_is_judged_against_its_source(shift):
    before, shift.forwarders.callers = shift.state(), {401: 20}
    result = shift.cut_over()
    assert "requests to the target were refused with 4xx, against 0 of" in result["msg"]
    assert codes(result) == {"target-is-worse"} and [s["percent"] for s in result["services"][0]["steps"]] == [10]
    assert shift.state() == before

    shift.forwarders.own_callers = {401: 20}
    assert shift.to(100, watch_seconds=1)["services"][0]["steps"][0]["source"]["statuses"].keys() == {"401"}


def test_an_idle_service_is_asked_on_both_sides(shift):
    shift.forwarders.callers = shift.forwarders.own_callers = {}
    shift.forwarders.asked[caddy.TARGET] = 302
    assert "when we asked it with HEAD /, 8 of 8 requests" in shift.attempt(10, watch_seconds=1)["msg"]
    assert not [request for request in shift.link.writes if b"percent" in request.body]

    shift.forwarders.asked[caddy.SOURCE] = 302
    assert "only asked by us" in "".join(table(shift.to(10, watch_seconds=1)))


def test_without_a_way_to_the_source_the_old_rule_judges_and_says_so(shift):
    shift.forwarders.asked[caddy.WAY_TO_SOURCE] = 404

    result = shift.to(10, watch_seconds=1)

    assert (
        "only max_error_percent judges" in result["warnings"][0] and result["services"][0]["steps"][0]["source"] is None
    )
    assert not [request for request in shift.link.writes if b"percent" in request.body and b"-50-" in request.body]


def test_what_only_a_request_shows_is_found_before_a_share_or_ends_it(shift):
    before, shift.forwarders.keeps_headers = shift.state(), False
    assert "drops headers" in shift.attempt(10)["msg"]
    assert not [request for request in shift.link.writes if b"percent" in request.body]

    shift.forwarders.keeps_headers, shift.forwarders.by_https = True, 1
    assert codes(shift.attempt(10, watch_seconds=1)) == {"clear-text"}
    assert shift.state() == before


def test_a_mesh_and_a_missing_policy_are_refused_before_the_first_write(shift, source, namespace):
    closed = {"podSelector": {}, "policyTypes": ["Egress"]}
    source.create(thing("NetworkPolicy", "closed", apiVersion="networking.k8s.io/v1", spec=closed), namespace)
    source.deploy(namespace, "meshed", "dev.local/app:1", annotations={"linkerd.io/inject": "enabled"})
    shift.link.reset()

    result = shift.cut_over()

    assert (codes(result), shift.link.writes) == ({"forwarder-needs-policy", "in-a-mesh"}, [])
    assert result["msg"].endswith("Nothing was written.")


def test_a_deploy_during_a_watch_ends_the_step_and_no_revision_is_dropped_meanwhile(shift, source, namespace):
    routed = []

    def deploy(request):
        if request.path.endswith("/metrics") and not routed and len(shift.split()) > 2:
            routed.append(None)
            source.deploy(namespace, "app", "dev.local/app:3")
            routed.extend(name for name, *_ in shift.split())

    shift.link.after = deploy

    assert "deployed at the source during the step" in shift.attempt(10, watch_seconds=60)["msg"]
    assert {"app-00002", "app-00003"} < set(routed)
    assert shift.split() == [SPLIT[0], ("app-00003", 30, "")]


def test_a_run_that_is_cut_off_while_it_compares_is_finished_by_the_next(shift, source, namespace):
    def cut(request):
        if request.path.endswith("/metrics") and len(shift.split()) > 2:
            shift.link.cut_from(0, faults.FORBIDDEN)

    shift.link.after = cut
    assert shift.attempt(10, watch_seconds=60)["failed"]
    left = source.get("Service", namespace, "app")
    assert (shifted.percent(left), shifted.watched_percent(left), shift.split()[-1]) == (10, 0, ("forwarder", 20, ""))

    shift.link.after = lambda _request: None
    shift.link.reset()
    assert [step["percent"] for step in shift.to(10, watch_seconds=1)["services"][0]["steps"]] == [10]
    assert shift.split() == [("app-00001", 63, "stable"), ("app-00002", 27, ""), ("forwarder", 10, "")]


def test_one_reading_of_the_counts_that_fails_ends_no_step(shift):
    lost = [faults.RESET]
    shift.link.before = lambda request: lost.pop() if request.path.endswith("/metrics") and lost else None

    assert shift.to(10)["services"][0]["percent"] == 10 and not lost


def test_a_missing_right_names_the_role(shift, source, namespace, tenant, proxy):
    shift.link = proxy(tenant(source, namespace, shipped("knops-export", "knops-export-all")))

    said = shift.refused(10)

    assert "patch services.serving.knative.dev" in said and "the Role knops-shift" in said
