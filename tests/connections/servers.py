# SPDX-License-Identifier: GPL-3.0-or-later
"""Small servers on loopback that remember what they were asked: an API server, an OIDC provider and a proxy."""

import base64
import contextlib
import json
import select
import socket
import socketserver
import ssl
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    body: bytes
    certificate: str | None


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, handler, tls):
        super().__init__(("127.0.0.1", 0), handler)
        self.tls, self.port = tls, self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, request, address):
        # A client that does not trust us hangs up.
        with contextlib.suppress(OSError), self.tls.wrap_socket(request, True) if self.tls else request as link:
            super().finish_request(link, address)

    def __exit__(self, *_exception):
        self.shutdown()
        self.server_close()


def tls_for(authority, *names):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*names or ("127.0.0.1", "localhost")).configure_cert(tls)
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_OPTIONAL
    return tls


def status(code, message, reason=""):
    return code, {
        "kind": "Status",
        "apiVersion": "v1",
        "status": "Failure",
        "code": code,
        "message": message,
        "reason": reason,
    }


class _Http(BaseHTTPRequestHandler):
    def respond(self):
        peer = self.connection.getpeercert() if self.server.tls else None
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = Seen(self.command, self.path, self.headers, body, peer["subjectAltName"][0][1] if peer else None)
        self.server.requests.append(seen)
        if (answer := self.server.answer(seen)) is None:
            return
        code, reply, *headers = answer
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(code)
        for name, value in [("Content-Type", "application/json"), ("Content-Length", len(data)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def log_message(self, *_arguments):
        pass


class Api(Server):
    """Set answer(request) to give (status, body, *headers), or None to hang up."""

    def __init__(self, tls=None):
        self.requests = []
        super().__init__(_Http, tls)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def answer(self, _request):
        return 200, {"major": "1", "minor": "34", "gitVersion": "v1.34.0"}


def id_token(name, seconds):
    claims = json.dumps({"exp": int(time.time() + seconds)}).encode()
    return f"e30.{base64.urlsafe_b64encode(claims).decode().rstrip('=')}.{name}"


class Provider(Api):
    """Each refresh token works once. Without a secret, it takes the client's name from the form only."""

    secret = "s3cret/+"
    lifetime = 3600
    refreshes = 0

    def answer(self, request):
        if request.path == "/realm/.well-known/openid-configuration":
            return 200, {"token_endpoint": self.url + "/token"}
        form, header = dict(parse_qsl(request.body.decode())), request.headers["Authorization"]
        if self.secret:
            is_known = header == "Basic " + base64.b64encode(b"cli:s3cret%2F%2B").decode()
        else:
            is_known = not header and form.get("client_id") == "cli" and "client_secret" not in form
        if not is_known:
            return 401, {"error": "invalid_client"}
        if (form["grant_type"], form["refresh_token"]) != ("refresh_token", f"refresh-{self.refreshes}"):
            return 400, {"error": "invalid_grant", "error_description": f"{form['refresh_token']} is spent"}
        self.refreshes += 1
        return 200, {
            "access_token": "unused",
            "id_token": id_token(f"id-{self.refreshes}", self.lifetime),
            "refresh_token": f"refresh-{self.refreshes}",
        }


class _Tunnel(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        self.server.asked.append(self.socks() if self.rfile.read(1) == b"\5" else self.connect())
        with socket.create_connection(("127.0.0.1", self.server.far_port)) as far:
            other = {self.request: far, far: self.request}
            while data := (side := select.select(list(other), [], [])[0][0]).recv(65536):
                other[side].sendall(data)

    def connect(self):
        first, *lines = iter(self.rfile.readline, b"\r\n")
        logins = [base64.b64decode(line.split()[-1]) for line in lines if line.lower().startswith(b"proxy-auth")]
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return b" ".join([first.split()[1].rpartition(b":")[0], *logins]).decode()

    def socks(self):
        read, logins = self.rfile.read, []

        def counted():
            return read(read(1)[0])

        if 2 in counted():
            self.wfile.write(b"\5\2")
            read(1)
            logins.append(counted() + b":" + counted())
            self.wfile.write(b"\1\0")
        else:
            self.wfile.write(b"\5\0")
        host = counted() if read(4)[3] == 3 else socket.inet_ntoa(read(4)).encode()
        read(2)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        return b" ".join([host, *logins]).decode()


class Proxy(Server):
    """Speaks HTTP and SOCKS5, and leads to one port whatever host is asked for. asked holds "HOST" or "HOST LOGIN"."""

    def __init__(self, far_port, tls=None):
        self.far_port, self.asked = far_port, []
        super().__init__(_Tunnel, tls)
