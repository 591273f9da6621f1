# SPDX-License-Identifier: GPL-3.0-or-later
"""Send one HTTP request. The only code with a socket. The kubernetes package's client takes too long to import."""

from __future__ import annotations

import importlib.util
import os
import socket
import ssl
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from .._core.errors import KnopsError, require
from .login import impersonation, proxies
from .login.connection import shown
from .login.credential import Credential, basic
from .login.kubeconfig import Context, material

_CONNECT_SECONDS = 10
_POOL_SIZE = 256


class Dropped(Exception):
    """No reply came. connected is false where the request cannot have arrived."""

    def __init__(self, reason: str, connected: bool) -> None:
        super().__init__(reason)
        self.connected = connected


class Transport:
    def __init__(self, context: Context) -> None:
        # Say so now, and not on the day when a context needs the package's loader.
        if importlib.util.find_spec("kubernetes") is None:
            require("kubernetes", "kubernetes")
        self._urllib3 = require("urllib3", "kubernetes")
        self._context = context
        self._impersonation = impersonation.headers(context.user)
        try:
            self._proxy = proxies.choose(context.cluster, os.environ)
        except ValueError:
            raise KnopsError(f"The address {self.address} is no URL", "correct it") from None
        self._pools: dict[bytes | None, Any] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Transport:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @property
    def address(self) -> str:
        return shown(self._context.cluster["server"])

    def send(
        self,
        method: str,
        path: str,
        body: bytes | None,
        headers: Mapping[str, str],
        credential: Credential,
        wait: float,
    ) -> Any:
        """The response, with its body still to be read under reading()."""
        fields = self._urllib3.response.HTTPHeaderDict({"User-Agent": "knops.knative", **headers})
        if credential.authorization:
            fields["Authorization"] = credential.authorization
        for name, value in self._impersonation:
            fields.add(name, value)
        with self.reading():
            url = self.address + path
            # Straight to the host's pool: the manager would fold the repeated header into one.
            pool = self._manager(credential.certificate).connection_from_url(url)
            whole = self._proxy.startswith("http") and url.startswith("http:")
            return pool.urlopen(
                method,
                url if whole else urlsplit(url)._replace(scheme="", netloc="").geturl(),
                body=body,
                headers=fields,
                retries=False,
                redirect=False,
                assert_same_host=False,
                preload_content=False,
                timeout=self._urllib3.Timeout(connect=_CONNECT_SECONDS, read=wait),
            )

    def websocket(self, path: str, protocol: str, credential: Credential) -> Any:
        """Raises Dropped for a refusal too, since nothing has reached the other end."""
        library, url = require("websocket", "kubernetes"), urlsplit(self.address + path)
        login = [("Authorization", credential.authorization)] if credential.authorization else []
        headers = [
            f"{name}: {value}" for name, value in (("User-Agent", "knops.knative"), *login, *self._impersonation)
        ]
        try:
            link = self._socket(url.hostname or "", url.port or (443 if url.scheme == "https" else 80))
            if url.scheme == "https":
                name = self._context.cluster.get("tls-server-name") or url.hostname
                link = self._tls(credential.certificate).wrap_socket(link, server_hostname=name)
            address = url._replace(scheme=url.scheme.replace("http", "ws")).geturl()
            return library.create_connection(
                address, socket=link, header=headers, subprotocols=[protocol], suppress_origin=True, redirect_limit=0
            )
        except (library.WebSocketException, OSError) as error:
            status = getattr(error, "status_code", None)
            raise Dropped(f"status {status}" if status else _cause(error), connected=False) from None

    def _socket(self, host: str, port: int) -> Any:
        if not self._proxy:
            return socket.create_connection((host, port), _CONNECT_SECONDS)
        socks, proxy = require("socks", "PySocks"), urlsplit(self._proxy)
        if proxy.scheme == "https":
            raise OSError("it cannot pass an https:// proxy")
        return socks.create_connection(
            (host, port),
            _CONNECT_SECONDS,
            proxy_type=socks.HTTP if proxy.scheme == "http" else socks.SOCKS5,
            proxy_addr=proxy.hostname,
            proxy_port=proxy.port or (80 if proxy.scheme == "http" else 1080),
            proxy_username=unquote(proxy.username or "") or None,
            proxy_password=unquote(proxy.password or "") or None,
        )

    @contextmanager
    def reading(self) -> Iterator[None]:
        errors = self._urllib3.exceptions
        try:
            yield
        except (errors.HTTPError, OSError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise KnopsError(
                    f"The certificate of {self.address} is not trusted: {_cause(error)}",
                    "Set ca_cert to the cluster's authority, or check the address",
                ) from None
            unreached = isinstance(error, errors.ConnectTimeoutError | errors.ProxyError | errors.SSLError)
            through = f" (through the proxy {shown(self._proxy)})" if self._proxy else ""
            raise Dropped(_cause(error) + through, connected=not unreached) from None

    def close(self) -> None:
        for manager in self._pools.values():
            manager.clear()

    def _manager(self, certificate: bytes | None) -> Any:
        with self._lock:
            if certificate not in self._pools:
                self._pools[certificate] = self._new_manager(certificate)
            return self._pools[certificate]

    def _new_manager(self, certificate: bytes | None) -> Any:
        cluster = self._context.cluster
        settings: dict[str, Any] = {"maxsize": _POOL_SIZE}
        if self.address.startswith("https:"):
            settings["ssl_context"] = self._tls(certificate)
            if cluster.get("insecure-skip-tls-verify"):
                settings["cert_reqs"] = "CERT_NONE"
                self._urllib3.disable_warnings(self._urllib3.exceptions.InsecureRequestWarning)
            if cluster.get("tls-server-name"):
                settings["server_hostname"] = cluster["tls-server-name"]
        return self._through_proxy(settings) if self._proxy else self._urllib3.PoolManager(**settings)

    def _through_proxy(self, settings: dict[str, Any]) -> Any:
        scheme, _separator, address = shown(self._proxy).partition("://")
        login = self._proxy.partition("://")[2].rpartition("@")[0]
        name, _colon, password = login.partition(":")
        if scheme in ("socks5", "socks5h"):
            require("socks", "PySocks")
            manager = require("urllib3.contrib.socks", "PySocks").SOCKSProxyManager
            # With "h" the proxy looks up the host's name, as it always does for kubectl.
            return manager(f"socks5h://{address}", unquote(name) or None, unquote(password) or None, **settings)
        if scheme not in ("http", "https"):
            raise KnopsError(
                f"The proxy {shown(self._proxy)} is no HTTP or SOCKS5 proxy",
                "Give one that starts with http://, https:// or socks5://",
            )
        if scheme == "https":
            # kubectl checks the proxy against the cluster's authority. A company's proxy has one of the system's.
            settings["proxy_ssl_context"] = self._tls(None)
            settings["proxy_ssl_context"].load_default_certs()
        if login:
            settings["proxy_headers"] = {"Proxy-Authorization": basic(*map(unquote_to_bytes, (name, password)))}
        return self._urllib3.ProxyManager(shown(self._proxy), **settings)

    def _tls(self, certificate: bytes | None) -> ssl.SSLContext:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            if self._context.cluster.get("insecure-skip-tls-verify"):
                tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
            elif authority := material(self._context.cluster, "certificate-authority"):
                tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
                tls.load_verify_locations(cadata=authority.decode("ascii", errors="ignore"))
            else:
                tls.load_default_certs()
            if certificate:
                # The ssl module reads keys from files only.
                with tempfile.NamedTemporaryFile(buffering=0) as file:
                    file.write(certificate)
                    tls.load_cert_chain(file.name, password=b"")
        except (ssl.SSLError, ValueError) as error:
            raise KnopsError(
                f"Cannot use the certificates for {self.address}: {_cause(error)}",
                "The authority, the client's certificate and its unencrypted key must be PEM, and belong together",
            ) from None
        return tls


def _cause(error: BaseException) -> str:
    """The innermost reason, without the layers that urllib3 wraps around it."""
    while inner := next((arg for arg in (*error.args, error.__cause__) if isinstance(arg, BaseException)), None):
        error = inner
    reason = getattr(error, "verify_message", None) or getattr(error, "strerror", None) or str(error)
    return str(reason or type(error).__name__).rstrip(".")
