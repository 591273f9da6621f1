# SPDX-License-Identifier: GPL-3.0-or-later
"""Build a request to an application behind the API server's proxy.

It carries our credentials, so a user's path or header must never turn it into a request to the API server itself.
"""

from __future__ import annotations

from urllib.parse import quote

from .._kinds import api

_URL_SIGNS = "/%:@!$&'()*+,;=?"


def url_path(namespace: str, service: str, port: int | str, path: str, kind: api.Kind = api.CORE_SERVICE) -> str:
    if not namespace or not service:
        raise ValueError("a proxied request needs a namespace and a Service")
    prefix = f"{kind.path(namespace, service)}:{quote(str(port), safe='')}/proxy/"
    return prefix + quote(path.removeprefix("/"), safe=_URL_SIGNS, errors="replace")
