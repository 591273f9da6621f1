# SPDX-License-Identifier: GPL-3.0-or-later
"""Send one check under a Service's host name, to an ingress or a pod. It carries no credentials of the cluster."""

from __future__ import annotations

import http.client
import socket
import ssl
from typing import Any

from ..._cluster.exchange import LARGEST_PROXIED_BODY
from ..._cluster.transport import Dropped
from ..._core.http_requests import quoted
from .plan import RequestCheck

_CONNECT_SECONDS = 10


def to_ingress(address: tuple[str, int], host: str, tls: bool, check: RequestCheck, wait: float) -> tuple[int, bytes]:
    """No name but the address's is looked up."""
    try:
        link = socket.create_connection(address, _CONNECT_SECONDS)
        if tls:
            link = ssl.create_default_context().wrap_socket(link, server_hostname=host)
    except (OSError, UnicodeError) as error:
        raise Dropped(_reason(error), connected=False) from None
    return send(link, host, check, wait)


def send(link: Any, host: str, check: RequestCheck, wait: float) -> tuple[int, bytes]:
    """The status and the body, cut at 1 MiB. link is a connected socket. No redirect is followed."""
    connection = http.client.HTTPConnection(host)
    connection.sock = link
    try:
        link.settimeout(wait)
        own = {} if any(name.lower() == "user-agent" for name in check.headers) else {"User-Agent": "knops.knative"}
        connection.request(check.method, quoted(check.path), check.body, {**own, **check.headers, "Host": host})
        response = connection.getresponse()
        return response.status, response.read(LARGEST_PROXIED_BODY)
    except (OSError, http.client.HTTPException) as error:
        raise Dropped(_reason(error), connected=True) from None
    finally:
        connection.close()


def _reason(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted: {error.verify_message.rstrip('.')}"
    if isinstance(error, OSError):
        return error.strerror or str(error)
    # The text of such an error quotes what the other side has sent.
    return "what it sends is no HTTP" if isinstance(error, http.client.HTTPException) else "its name cannot be used"
