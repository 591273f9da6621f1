# SPDX-License-Identifier: GPL-3.0-or-later
"""Send one request to a cluster's ingress, under a Service's host name. It carries no credentials of the cluster."""

from __future__ import annotations

import http.client
import socket
import ssl
from collections.abc import Mapping
from urllib.parse import quote

from ..._cluster.exchange import LARGEST_PROXIED_BODY
from ..._cluster.transport import Dropped

_URL_SIGNS = "/%:@!$&'()*+,;=?"
_CONNECT_SECONDS = 10


def send(
    address: tuple[str, int], host: str, tls: bool, method: str, path: str, headers: Mapping[str, str], wait: float
) -> tuple[int, bytes]:
    """The status and the body, cut at 1 MiB. No name but the address's is looked up, and no redirect is followed."""
    connection = http.client.HTTPConnection(host)
    try:
        try:
            connection.sock = socket.create_connection(address, _CONNECT_SECONDS)
            if tls:
                connection.sock = ssl.create_default_context().wrap_socket(connection.sock, server_hostname=host)
        except (OSError, UnicodeError) as error:
            raise Dropped(_reason(error), connected=False) from None
        connection.sock.settimeout(wait)
        own = {} if any(name.lower() == "user-agent" for name in headers) else {"User-Agent": "knops.knative"}
        target = quote(path, safe=_URL_SIGNS, errors="replace")
        connection.request(method, target, headers={**own, **headers, "Host": host})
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
