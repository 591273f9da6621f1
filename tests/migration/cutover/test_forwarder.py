# SPDX-License-Identifier: GPL-3.0-or-later
"""The generated configuration on a real Caddy, with servers on loopback for the target."""

import http.client
import json
import os
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
from ansible_collections.knops.knative.plugins.module_utils._cutover.shift import forwarder
from ansible_collections.knops.knative.plugins.module_utils._cutover.shift.forwarder import Address, Site

from tests.cluster.api import until
from tests.cluster.programs import program

OLD, NEW = "app.shop.old.test", "app.shop.new.test"


class Application(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if self.headers.get("Upgrade"):
            self.wfile.write(b"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
            self.wfile.write(self.rfile.read(4).upper())
        elif self.path == "/stream":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nfirst\r\n")
            self.server.may_end.wait(60)
            self.wfile.write(b"0\r\n\r\n")
        else:
            body = json.dumps(dict(self.headers)).encode()
            self.send_response(500 if self.path == "/fail" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def application(certificate=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Application) as server:
        server.may_end = threading.Event()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.may_end.set()
        server.shutdown()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def site(port, tls=False, host=OLD, new_host=NEW):
    return Site((host,), new_host, Address("127.0.0.1", port, tls), new_host)


def get(port, host=OLD, path="/", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request("GET", path, headers={"Host": host, **headers})
    return connection.getresponse()


@pytest.fixture
def caddy(tmp_path):
    """caddy(configuration, *ports) runs it, with its servers on those ports of loopback."""

    def start(configuration, *ports):
        for server, port in zip(configuration["apps"]["http"]["servers"].values(), ports, strict=True):
            server["listen"] = [f"127.0.0.1:{port}"]
        path = tmp_path / f"{ports[0]}.json"
        path.write_text(json.dumps(configuration))
        env = {"HOME": tmp_path, "SSL_CERT_FILE": tmp_path / "ca.pem", "PATH": os.defpath}
        log = stack.enter_context((tmp_path / "log").open("a"))
        process = stack.enter_context(subprocess.Popen([program("caddy"), "run", "-c", path], env=env, stderr=log))
        stack.callback(process.kill)

        def listens(port):
            assert process.poll() is None, (tmp_path / "log").read_text()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        until(lambda: all(map(listens, ports)), "Caddy to listen")

    with ExitStack() as stack:
        yield start


def test_it_forwards_its_own_hosts_only_and_counts_the_answers(caddy, tmp_path):
    port, metrics = free_port(), free_port()
    with application() as app:
        sites = [site(app.server_port), site(port, host="loop.test", new_host="loop.test")]
        caddy(forwarder.configuration([*sites, site(free_port(), host="down.test")], "mark", False), port, metrics)

        sent = {"X-Forwarded-Host": "forged", "X-Forwarded-For": "192.0.2.1", "Knative-Serving-Revision": "old"}
        got = json.load(get(port, **sent))
        assert (got["Host"], got["X-Forwarded-Host"]) == (NEW, OLD)
        assert got["X-Forwarded-For"].startswith("192.0.2.1")
        assert not got.keys() & {"Knative-Serving-Revision", "K-Network-Probe"}
        assert json.load(get(port, **{forwarder.PROBE: "1"}))["K-Network-Probe"] == "probe"
        assert get(port, path="/fail").status == 500
        hosts = ("other.test", "loop.test", "down.test")
        assert [get(port, host, **{"X-Api-Key": "hunter2"}).status for host in hosts] == [421, 508, 502]

        counted = {200: 2, 500: 1, 421: 1, 508: 2, 502: 1}
        until(lambda: forwarder.answers(get(metrics, path="/metrics").read().decode()) == counted, "the counts", 10)
        assert "hunter2" not in (tmp_path / "log").read_text()

        assert get(port, path="/stream").read(5) == b"first"
        with socket.create_connection(("127.0.0.1", port), 30) as link, link.makefile("rb") as replies:
            link.sendall(f"GET / HTTP/1.1\r\nHost: {OLD}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n".encode())
            assert b" 101 " in next(iter(list(iter(replies.readline, b"\r\n"))))
            link.sendall(b"ping")
            assert replies.read(4) == b"PING"


def test_it_verifies_the_targets_certificate(caddy, tmp_path):
    port, trusted = free_port(), trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    with application(trusted.issue_cert(NEW)) as good, application(trustme.CA().issue_cert(NEW)) as unknown:
        sites = [
            site(good.server_port, tls=True),
            site(good.server_port, tls=True, host="name.test", new_host="other.test"),
            site(unknown.server_port, tls=True, host="authority.test"),
        ]
        caddy(forwarder.configuration(sites, "mark", False), port, free_port())

        assert [get(port, host).status for host in (OLD, "name.test", "authority.test")] == [200, 502, 502]


def test_it_speaks_http2_without_tls_on_both_sides_as_grpc_needs(caddy):
    """Two forwarders in a row, so that the second is called as Knative would call it."""
    first, second, last = free_port(), free_port(), free_port()
    answer = {"handler": "static_response", "body": "{http.request.proto}"}
    server = {"protocols": ["h1", "h2", "h2c"], "routes": [{"handle": [answer]}]}
    caddy({"admin": {"disabled": True}, "apps": {"http": {"servers": {"app": server}}}}, last)
    caddy(forwarder.configuration([site(last, host=NEW)], "two", True), second, free_port())
    caddy(forwarder.configuration([site(second)], "one", True), first, free_port())

    assert get(first).read() == b"HTTP/2.0"
