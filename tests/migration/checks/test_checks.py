# SPDX-License-Identifier: GPL-3.0-or-later
"""The options checks and ingress. The link answers for the pods; tests/pods has the same with real ones."""

import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
import trustme
import yaml
from ansible_collections.knops.knative.plugins.module_utils._restore.checks import requests

from tests.migration.preflight.test_rights import rules
from tests.support import histories, modules, playbook
from tests.support.knative import LATEST, VISIBILITY, to
from tests.support.move import outcomes
from tests.support.pods import BODY, Pods, refusal

CHECKS = [{"path": "/check"}]


def role(file, name):
    documents = yaml.safe_load_all((playbook.ROOT / "rbac" / file).read_text())
    return next(document["rules"] for document in documents if document["metadata"]["name"] == name)


@pytest.fixture(autouse=True)
def short_warm_up(monkeypatch):
    monkeypatch.setattr(requests, "WARM_UP_SECONDS", 1.0)


@pytest.fixture
def pods(move):
    return Pods(move.link, move.target)


@pytest.fixture
def deploy(source, namespace):
    def run(status=200, name="app", **details):
        env = [{"name": "STATUS", "value": str(status)}]
        return source.deploy(namespace, name, "dev.local/app:1", container={"env": env}, **details)

    return run


@pytest.fixture
def as_tenant(target, namespace, tenant, proxy, move):
    """Go on with the shipped roles for an import with checks. Returns the Pods of the new link."""

    def switch(may_wake=False):
        # As release 1.1 shipped the role: with the proxy alone.
        proxying = [rule for rule in role("import.yaml", "knops-checks") if "services/proxy" in rule["resources"]]
        granted = [*proxying, *rules("import")]
        waking = role("wake.yaml", "knops-checks-wake") if may_wake else ()
        move.link = proxy(tenant(target, namespace, granted, cluster_rules=waking))
        return Pods(move.link, target)

    return switch


@contextmanager
def ingress(status=200, tls=None):
    """Yields the address, and a list of each request's headers."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(dict(self.headers, path=self.path))
            self.send_response_only(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(BODY.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def verify(move, **options):
    return modules.attempt("kn_verify", **move.options(**options))


def test_each_revision_with_a_share_or_a_tag_is_asked_before_there_is_a_route(target, namespace, move, pods, deploy):
    first, tagged, _unrouted = deploy(), deploy(202), deploy(500)
    last = deploy(201, traffic=[to(first, 90), to(tagged, 0, "old"), to(LATEST, 10)])
    routes = []
    move.link.before = lambda request: routes.extend(target.list("Route", namespace) * ("/proxy/" in request.path))

    result = move.run(
        checks=[{"path": "/check?a=1", "headers": {"X-Key": "k"}, "contains": "private"}], revisions="all"
    )

    assert (sorted(asked.revision for asked in pods.asked), routes) == ([first, tagged, last], [])
    assert {(asked.method, asked.path, asked.headers["x-key"]) for asked in pods.asked} == {("GET", "/check", "k")}
    assert result["services"][0]["message"].partition("checks passed by ")[2].count("app-") == 3
    assert result["unchecked"] == []


def test_a_new_service_that_fails_gets_no_route_in_this_run_or_the_next(move, pods, deploy):
    deploy(500)
    deploy(name="fine")

    first, second = move.fail(checks=CHECKS), move.fail(checks=CHECKS)

    assert outcomes(first) == {"app": "failed", "fine": "created"}
    for result in (first, second):
        assert "Revision app-00001 fails checks[0] (GET /check): expected status 2xx, got status 500" in result["msg"]
    assert move.recorder.splits("app") == []
    move.run(checks=[{"status": [200, 500]}])
    move.assert_restored()


def test_a_serving_service_stays_as_it_was_when_its_new_revision_fails(target, namespace, move, pods, deploy):
    deploy()
    move.run(checks=CHECKS)
    before = target.get("Service", namespace, "app")["spec"]
    deploy(500)

    assert "app-00002 fails checks[0]" in move.fail(checks=CHECKS)["msg"]

    assert move.recorder.splits("app") == [[("app-00001", 100, "")]]
    assert target.settle(namespace, "app")["spec"] == before


def test_a_change_of_traffic_alone_is_checked_too(source, namespace, move, pods, deploy):
    bad, good = deploy(500), deploy()
    move.run(checks=CHECKS, revisions="all")
    source.set_traffic(namespace, "app", to(bad, 1), to(good, 99))

    assert f"{bad} fails checks[0]" in move.refused(checks=CHECKS)
    assert move.recorder.splits("app") == [[(good, 100, "")]]


def test_an_unchanged_service_is_checked_with_no_write(move, pods, deploy):
    deploy()
    move.run()

    move.assert_settled(checks=CHECKS)
    assert pods.revisions == ["app-00001"]
    assert "got status 200" in move.refused(checks=[{"status": 204}])


def test_when_sees_the_service_as_the_backup_has_it(move, pods, deploy):
    deploy()
    deploy(500, name="other")
    checks = [{"when": "metadata.name == 'app'"}, {"when": "metadata.name == 'renamed'", "status": 500}]

    result = move.run(checks=checks, name_map={"app": "renamed"})

    assert pods.revisions == ["renamed-00001"]
    assert "checks[1] (GET /) matches no Service." in result["warnings"]


def test_a_pod_that_has_only_just_got_ready_has_time_but_no_post_arrives_twice(monkeypatch, move, pods, deploy):
    monkeypatch.setattr(requests, "WARM_UP_SECONDS", 120.0)
    deploy()
    no_pod_yet, not_listening = refusal(503, "no endpoints available for service"), (502, {}, b"")

    pods.replies["app-00001"] = [no_pod_yet, not_listening, (200, {}, b"")]
    move.run(checks=CHECKS)
    assert pods.replies["app-00001"] == []

    pods.replies["app-00001"] = [no_pod_yet, not_listening, (200, {}, b"")]
    assert "got status 502" in move.refused(checks=[{"method": "post"}])


def test_the_api_servers_own_answer_never_passes(move, pods, deploy):
    deploy()
    pods.replies["app-00001"] = [refusal(503, "error trying to reach service: dial tcp: i/o timeout")] * 50

    assert "cannot reach the pod" in move.fail(checks=[{"status": 503}])["msg"]


def test_no_redirect_is_followed_and_nothing_private_is_shown(move, pods, deploy):
    deploy()
    check = {"path": "/a?key=in-the-query", "headers": {"X-Key": "in-a-header"}, "contains": "looked-for"}
    files = {"progress_file": move.folder / "progress", "report": move.folder / "report.md"}
    pods.replies["app-00001"] = [(302, {"Location": "/in-the-location"}, BODY.encode())]

    redirected, lacking = (move.fail(checks=[check], diff=True, **files) for _ in range(2))

    assert "status 302, a redirect" in redirected["msg"]
    assert "status 200 without the text of contains" in lacking["msg"]
    assert [asked.path for asked in pods.asked] == ["/a", "/a"]
    shown = json.dumps([redirected, lacking]) + "".join(path.read_text() for path in files.values())
    assert [text for text in ("in-the-", "in-a-header", "looked-for", "private answer") if text in shown] == []


def test_a_revision_without_a_pod_is_woken(source, namespace, move, deploy, as_tenant):
    old, new = deploy(500), deploy()
    pods = as_tenant(may_wake=True)
    move.run(revisions="all")
    source.set_traffic(namespace, "app", to(old, 50), to(new, 50))
    pods.asleep = {old, new}

    assert f"{old} fails checks[0]" in move.refused(checks=CHECKS)
    assert [asked.through_activator for asked in pods.asked] == [True]


def test_one_that_we_may_not_wake_keeps_its_traffic_but_gets_no_more(source, namespace, move, deploy, as_tenant):
    old, new = deploy(), deploy(201)
    pods = as_tenant()
    move.run(checks=CHECKS, revisions="all")
    pods.asleep = {old, new}

    for result in (move.assert_settled(checks=CHECKS), verify(move, checks=CHECKS)):
        assert [text for text in result["unchecked"] if f"whether {new} of {namespace}/app passes" in text]
        assert [text for text in result["warnings"] if text.startswith(f"Not checked: whether {new}")]

    source.set_traffic(namespace, "app", to(old, 100))
    assert f"Revision {old} is to get traffic, and cannot be checked" in move.refused(checks=CHECKS)


def test_without_start_pods_nothing_is_woken_and_that_is_said(source, new_namespace, proxy, move, deploy):
    # Of the two clusters, only the source allows an initial scale of zero.
    move.link = proxy(source)
    pods = Pods(move.link, source)
    pods.asleep = {deploy(500)}

    result = move.run(checks=CHECKS, start_pods=False, namespace_map={"*": new_namespace()})

    assert pods.asked == []
    assert [text for text in result["warnings"] if "app-00001" in text and "start_pods is false" in text]
    assert "checks passed" not in result["services"][0]["message"]


def test_check_mode_sends_no_request_and_says_so(move, pods, deploy):
    deploy()
    move.run()

    for result in (move.run(checks=CHECKS, check_mode=True), verify(move, checks=CHECKS, check_mode=True)):
        assert [text for text in result["warnings"] if "check mode sends no request" in text]
    assert pods.asked == []


def test_the_missing_right_is_named_before_any_write(move, deploy, as_tenant):
    deploy()
    as_tenant()
    checks = [{}, {"method": "POST"}]

    for message in (move.refused(checks=checks), verify(move, checks=checks)["msg"]):
        assert f"in namespace {move.namespace}: create services/proxy." in message
    message = move.refused(checks=[{"headers": {"Authorization": "Bearer hunter2"}}])
    assert "get pods/portforward" in message and "the Role knops-checks" in message


@pytest.mark.parametrize(
    "bad", [{"checks": [{}, {"url": "/"}]}, {"checks": [{"when": "length(`1`)"}]}, {"ingress": "a"}]
)
def test_bad_options_are_refused_before_any_write(move, deploy, bad):
    deploy()

    assert any(word in move.refused(**bad) for word in ("checks[1]: a check has no field url", "JMESPath", "host:port"))


def test_verify_reports_a_failed_check_as_a_difference(source, namespace, move, pods, deploy):
    good = deploy()
    deploy(500, traffic=[to(good, 50), to(LATEST, 50)])
    histories.one_deploy(source, namespace, "fine")
    move.run()
    move.link.reset()

    result = verify(move, checks=CHECKS)

    assert (result["failed"], outcomes(result), move.link.writes) == (True, {"app": "differs", "fine": "matches"}, [])
    assert [(d["name"], d["expected"], d["found"]) for d in result["differences"]] == [
        ("app-00002", "status 2xx", "status 500")
    ]


def test_the_ingress_is_asked_under_the_services_name_and_with_no_credentials(move, pods, deploy):
    deploy()

    with ingress() as (address, seen):
        result = move.run(checks=[{"path": "/check", "contains": "private"}], ingress=address, wait=False)

    host = urlsplit(result["services"][0]["url"]).hostname
    assert [(headers["Host"], headers["path"], "Authorization" in headers) for headers in seen] == [
        (host, "/check", False)
    ]


def test_a_failure_at_the_ingress_fails_each_run_and_verify(move, pods, deploy):
    deploy()

    with ingress(302) as (address, seen):
        options = {"checks": CHECKS, "ingress": address}
        messages = [move.fail(**options)["msg"], move.refused(**options), verify(move, **options)["msg"]]

    assert all(f"at the ingress {address}" in message and "status 302" in message for message in messages)
    assert [headers["path"] for headers in seen] == ["/check"] * 3


def test_a_cluster_local_service_that_the_ingress_does_not_know_is_named(move, pods, deploy):
    deploy(metadata={"labels": {VISIBILITY: "cluster-local"}})

    with ingress(404) as (address, _seen):
        result = move.run(checks=CHECKS, ingress=address)

    assert [text for text in result["warnings"] if "it is cluster-local" in text]


def test_the_ingress_must_have_a_trusted_certificate_for_the_services_name(monkeypatch, move, pods, deploy):
    deploy()
    host = urlsplit(move.run()["services"][0]["url"]).hostname
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(host).configure_cert(tls)
    authority.cert_pem.write_to_path(move.folder / "ca.pem")

    with ingress(tls=tls) as (address, seen):
        assert "certificate is not trusted" in move.refused(checks=CHECKS, ingress=f"https://{address}")
        assert seen == []
        monkeypatch.setenv("SSL_CERT_FILE", str(move.folder / "ca.pem"))
        move.run(checks=CHECKS, ingress=f"https://{address}")

    assert len(seen) == 1
