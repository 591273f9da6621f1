"""A proxy on loopback between a client and a cluster. It logs requests, and can delay, fail or cut them."""

import contextlib
import json
import random
import secrets
import select
import socket
import ssl
import struct
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import trustme
import urllib3

from tests.cluster.control_plane import encoded, write_kubeconfig
from tests.support import faults
from tests.support.tenant import current

HOP_BY_HOP = {"connection", "content-length", "host", "transfer-encoding", "accept-encoding", "content-encoding"}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes
    # The cluster's answer, or None if the request did not get there.
    status: int | None = None
    fault: str | None = None
    began: float = field(default_factory=time.monotonic)

    @property
    def is_write(self):
        """Dry runs, questions about rights, requests to an application and the note of the last match do not count."""
        asks = self.path.startswith(("/apis/authorization.k8s.io", "/apis/authentication.k8s.io"))
        asks = asks or "/proxy/" in self.path or "/leases" in self.path
        return self.method not in ("GET", "HEAD") and "dryRun" not in self.query and not asks

    @property
    def is_watch(self):
        return self.query.get("watch", "").lower() in ("1", "true")

    @property
    def json(self):
        return json.loads(self.body)

    def __repr__(self):
        return f"<{self.method} {self.path} {self.query or ''} {self.fault or self.status}>"


class Proxy:
    """Use as a context manager, and give `.kubeconfig` to the client. All attributes may be changed on the way.

    upstream:     the Api to pass requests to. Proxies that share one share its connections.
    latency:      seconds added to each request.
    tunnels:      whether port-forwards pass. Without them, a client asks pods through the API server's proxy.
    failure_rate: the share of requests that meet one of `kinds` of fault, drawn with the seed.
    before:       called with each Request before it is sent on. It may return a fault for it.
    after:        called with each Request that the cluster answered, before the client hears of it.
    instead:      likewise, but it may return the (status, headers, body) that the client gets instead.
    """

    def __init__(self, upstream, folder, *, latency=0, tunnels=False, failure_rate=0, kinds=faults.ALL, seed=0):
        self.latency, self.tunnels, self.failure_rate, self.kinds = latency, tunnels, failure_rate, kinds
        self.before = self.after = self.instead = lambda request: None
        self.upstream = upstream
        self._random = random.Random(seed)
        self._lock = threading.Lock()
        self._errors = []
        self.reset()

        authority = trustme.CA()
        self._server = _Server(self, authority)
        cluster = {
            "server": f"https://127.0.0.1:{self._server.server_port}",
            "certificate-authority-data": encoded(authority),
        }
        name = f"proxy-{secrets.token_hex(4)}"
        path = Path(folder) / f"{name}.kubeconfig"
        self.kubeconfig = str(write_kubeconfig(path, name, cluster, current(upstream.kubeconfig, "user")))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    @property
    def writes(self):
        return [request for request in self.requests if request.is_write]

    def reset(self):
        """Empty the log, count writes from 1 again, and drop what at_write() and cut_from() arranged."""
        self.requests, self._written, self._hooks, self._cut = [], 0, {}, None

    def at_write(self, number, hook):
        """Call hook(request) once the cluster has answered this write, and before the client hears of it."""
        self._hooks[number] = hook

    def cut_from(self, number, fault=faults.RESET):
        """Let neither this write nor any later request through. With faults.FORBIDDEN a client gives up at once."""
        self._cut = number, fault

    def admit(self, request):
        """Log the request and decide its fault. Returns the hooks to call after the cluster's answer."""
        hooks = [self.after]
        with self._lock:
            self.requests.append(request)
            self._written += request.is_write
            if request.is_write and self._written in self._hooks:
                hooks.append(self._hooks[self._written])
            if self._cut and self._written >= self._cut[0]:
                request.fault = self._cut[1]
            elif self._random.random() < self.failure_rate:
                request.fault = self._random.choice([k for k in faults.possible(request) if k in self.kinds] or [None])
        if self.latency:
            time.sleep(self.latency)
        request.fault = request.fault or self.call(self.before, request)
        return hooks

    def call(self, hook, request):
        """A hook runs in the proxy's thread, so its failure is kept for the test's."""
        try:
            return hook(request)
        except Exception as error:
            self._errors.append(error)
            return None


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, proxy, authority):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.proxy, self.streams = proxy, set()
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def server_close(self):
        super().server_close()
        for stream in list(self.streams):
            with contextlib.suppress(OSError, RuntimeError, ValueError):
                stream.shutdown()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError, urllib3.exceptions.HTTPError):  # Either side may hang up.
            super().handle()

    def relay(self):
        proxy = self.server.proxy
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {key.lower(): value for key, value in self.headers.items() if key.lower() not in HOP_BY_HOP}
        request = Request(self.command, path, dict(parse_qsl(query)), headers, body)
        hooks = proxy.admit(request)
        if request.fault == faults.RESET:
            return self._reset()
        if request.fault in faults.REPLIES:
            return self._send(*faults.reply(request.fault, request))

        # The client's own token or none, so that the proxy never lends it one.
        sent = {"authorization": ""} | headers
        if "upgrade" in headers and proxy.tunnels:
            return self._tunnel(proxy.upstream.connect(), sent | {"connection": "Upgrade"})
        answer = proxy.upstream.send(self.command, self.path, body or None, sent, stream=request.is_watch)
        request.status = answer.status
        for hook in hooks:
            proxy.call(hook, request)
        if request.fault == faults.LOST_REPLY:
            return self._reset()
        if not request.is_watch and (reply := proxy.call(proxy.instead, request)):
            return self._send(*reply)
        return self._stream(answer) if request.is_watch else self._send(answer.status, answer.headers, answer.data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = relay

    def _begin(self, status, headers, framing):
        self.send_response_only(status)
        for key, value in headers.items():
            if key.lower() not in HOP_BY_HOP:
                self.send_header(key, value)
        self.send_header(*framing)
        self.end_headers()

    def _send(self, status, headers, body):
        self._begin(status, headers, ("Content-Length", str(len(body))))
        self.wfile.write(body)

    def _stream(self, answer):
        self.server.streams.add(answer)
        try:
            self._begin(answer.status, answer.headers, ("Transfer-Encoding", "chunked"))
            for chunk in answer.stream():
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")
        finally:
            self.server.streams.discard(answer)
            answer.close()

    def _tunnel(self, upstream, headers):
        self.close_connection = True
        with contextlib.closing(upstream):
            upstream.request(self.command, self.path, headers=headers)
            other = {self.connection: upstream.sock, upstream.sock: self.connection}
            while True:
                for end in select.select(list(other), [], [])[0]:
                    # More than a TLS record holds, so that nothing stays behind where select() does not see it.
                    if not (data := end.recv(65536)):
                        return
                    other[end].sendall(data)

    def _reset(self):
        self.close_connection = True
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def log_message(self, *_):
        pass
