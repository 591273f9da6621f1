# SPDX-License-Identifier: GPL-3.0-or-later
"""A link that drops, tokens that expire, and proxies."""

import contextlib
import json
import select
import socket
import socketserver
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from ansible_collections.knops.knative.plugins.module_utils._cluster import client

from tests.cluster.api import until
from tests.cluster.control_plane import write_kubeconfig
from tests.support import faults, histories, judge, modules
from tests.support.knative import LATEST, side_by_side, to
from tests.support.move import thing
from tests.support.tenant import current


def test_fifty_services_arrive_through_a_link_that_fails_a_fifth_of_the_requests(
    source, target, namespace, proxy, recorder, tmp_path, monkeypatch
):
    monkeypatch.setattr(client, "PAGE", 20)
    source.create(thing("ConfigMap", "settings", data={"A": "b"}), namespace)

    def live(number):
        name, uses = f"app{number}", {"envFrom": [{"configMapRef": {"name": "settings"}}]}
        old = source.deploy(namespace, name, "dev.local/app:1", container=uses)
        if number % 2:
            source.deploy(namespace, name, "dev.local/app:2", traffic=[to(old, number), to(LATEST, 100 - number)])

    side_by_side(live, range(50))
    reading, writing = (proxy(cluster, failure_rate=0.2, seed=7) for cluster in (source, target))

    result = modules.succeed(
        "kn_import", kubeconfig=writing.kubeconfig, source={"kubeconfig": reading.kubeconfig}, namespaces=[namespace]
    )

    assert result["summary"]["created"] == 50
    assert {request.fault for request in [*reading.requests, *writing.requests]} >= set(faults.ALL) - {faults.EXPIRED}
    originals, found = source.snapshots(namespace), target.snapshots(namespace)
    assert [name for name in originals if judge.faults(originals[name], found[name], recorder=recorder)] == []


def test_an_expired_list_token_or_watch_starts_again(source, namespace, proxy, move, monkeypatch):
    monkeypatch.setattr(client, "PAGE", 2)
    histories.generated_split(source, namespace, "app")
    reading, expired = proxy(source), set()

    def expire_once(request):
        if (request.is_watch or "continue" in request.query) and (request.path, request.is_watch) not in expired:
            expired.add((request.path, request.is_watch))
            return faults.EXPIRED
        return None

    reading.before = move.link.before = expire_once
    move.run(source={"kubeconfig": reading.kubeconfig})

    assert {is_watch for _, is_watch in expired} == {True, False}
    move.assert_restored(deploys=0)


@pytest.mark.parametrize("resync", [False, True])
def test_every_reply_to_a_write_is_lost_once(source, target, namespace, move, resync):
    histories.generated_split(source, namespace, "app")
    old, lost = {}, set()
    if resync:
        move.run()
        before = target.snapshot(namespace, "app")
        old = {"others": before.revisions, "old_split": before.split}
        source.deploy(namespace, "app", "dev.local/app:4")
        source.deploy(namespace, "app", "dev.local/app:5", traffic=[to(LATEST, 100)])

    def lose_once(request):
        if request.is_write and request.body not in lost:
            lost.add(request.body)
            return faults.LOST_REPLY
        return None

    move.link.before = lose_once
    assert move.run()["changed"]

    assert len(lost) >= 7
    move.assert_restored(**old)


@pytest.fixture
def plugin(tmp_path):
    """plugin(kubeconfig, code): a kubeconfig whose credentials come from this Python code."""

    def write(kubeconfig, code):
        command = {
            "apiVersion": "client.authentication.k8s.io/v1beta1",
            "command": sys.executable,
            "args": ["-c", code],
        }
        return write_kubeconfig(tmp_path / "plugged", "plugged", current(kubeconfig, "cluster"), {"exec": command})

    return write


def test_a_plugins_token_is_renewed_once_for_all_threads(source, target, namespace, tenant, plugin, move):
    side_by_side(lambda name: histories.deploys(source, namespace, name, "app", "app"), ["a", "b", "c", "d", "e", "f"])
    everything = [{"apiGroups": ["serving.knative.dev", ""], "resources": ["*"], "verbs": ["*"]}]
    tokens = [current(tenant(target, namespace, everything), "user")["token"] for _ in range(2)]
    calls = move.folder / "calls"
    calls.touch()
    reply = {"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential"}
    code = f"""
import json, os
earlier = os.path.getsize({str(calls)!r})
open({str(calls)!r}, "a").write("x")
print(json.dumps({reply!r} | {{"status": {{"token": {tokens!r}[min(earlier, 1)]}}}}))
"""

    def expire(request):
        if len(move.link.writes) > 8 and tokens[0] in request.headers["authorization"]:
            request.headers["authorization"] = "Bearer expired"

    move.link.before = expire
    result = move.run(kubeconfig=plugin(move.link.kubeconfig, code))

    assert result["summary"]["created"] == 6
    assert 401 in [request.status for request in move.link.requests]
    assert calls.read_text() == "xx"


@pytest.mark.parametrize("code", ["import sys; sys.exit('please log in')", "print('token-in-no-json')"])
def test_a_failing_plugin_is_reported_as_such(source, plugin, code):
    message = modules.fail("kn_export", kubeconfig=plugin(source.kubeconfig, code))["msg"]

    assert message.startswith("The credential plugin")
    assert ("please log in" in message) == ("log in" in code)
    assert "token-in-no-json" not in message


@pytest.fixture
def tunnel(source):
    """An HTTP proxy that leads to the source, whatever host is asked for. Yields its URL and the requests' heads."""
    heads, upstream = [], urlsplit(source.server)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            head = b""
            while not head.endswith(b"\r\n\r\n"):
                head += self.request.recv(1)
            heads.append(head.decode())
            with socket.create_connection((upstream.hostname, upstream.port)) as far, contextlib.suppress(OSError):
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {self.request: far, far: self.request}
                while data := (side := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[side].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://me:pass%40word@127.0.0.1:{server.server_address[1]}", heads
        server.shutdown()


def test_a_proxy_is_used_unless_no_proxy_exempts_the_cluster(source, namespace, tunnel):
    url, heads = tunnel
    options = {"kubeconfig": source.kubeconfig, "namespaces": [namespace], "proxy": url}

    modules.succeed("kn_export", no_proxy=f"example.com,{urlsplit(source.server).hostname}", **options)
    assert heads == []
    modules.succeed("kn_export", no_proxy="example.com", **options)

    assert heads[0].startswith(f"CONNECT {urlsplit(source.server).netloc} ")
    assert "Basic bWU6cGFzc0B3b3Jk" in heads[0]


def test_an_inline_kubeconfig_and_impersonation(source, namespace, proxy):
    link = proxy(source)
    inline = yaml.safe_load(Path(link.kubeconfig).read_text())

    result = modules.fail("kn_export", kubeconfig=inline, namespaces=[namespace], impersonate_user="nobody")

    assert 'User "nobody" cannot list' in result["msg"]
    assert current(link.kubeconfig, "user")["token"] not in json.dumps(result)
    until(lambda: all(request.status for request in link.requests), "the other lists to end")
