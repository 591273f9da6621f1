# SPDX-License-Identifier: GPL-3.0-or-later
"""Choose the proxy for a server, as kubectl does. The kubernetes package lets NO_PROXY undo a proxy-url."""

from __future__ import annotations

import ipaddress
from collections.abc import Mapping
from urllib.parse import urlsplit

from ..._core.objects import Object


def choose(cluster: Object, environ: Mapping[str, str]) -> str:
    """The proxy's URL, or "" for none."""
    server = urlsplit(cluster["server"])
    host, port = server.hostname or "", server.port or (443 if server.scheme == "https" else 80)
    # A kubeconfig's proxy-url is meant for this very cluster, so NO_PROXY does not undo it. The task's no_proxy does.
    proxy, exempt = str(cluster.get("proxy-url") or ""), str(cluster.get("no-proxy") or "")
    if not proxy:
        proxy = variable(environ, server.scheme + "_proxy")
        exempt = (exempt or variable(environ, "no_proxy")) + ",localhost,127.0.0.0/8,::1"
    if not proxy or any(_covers(entry.strip().lower(), host, port) for entry in exempt.split(",")):
        return ""
    return proxy if "://" in proxy else "http://" + proxy


def variable(environ: Mapping[str, str], name: str) -> str:
    return environ.get(name.upper()) or environ.get(name) or ""


def _covers(entry: str, host: str, port: int) -> bool:
    if entry.count(":") == 1 or "]:" in entry:
        entry, _colon, only_port = entry.rpartition(":")
        if only_port != str(port):
            return False
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        domain = entry.lstrip("*.")
        return entry == "*" or (bool(domain) and (host == domain or host.endswith("." + domain)))
