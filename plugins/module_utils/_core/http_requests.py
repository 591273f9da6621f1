# SPDX-License-Identifier: GPL-3.0-or-later
"""Which of a user's requests may be sent with our credentials, through the API server's proxy."""

from __future__ import annotations

import re
from collections.abc import Mapping
from urllib.parse import quote, unquote

from .errors import KnopsError

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_RESERVED_HEADER = re.compile(
    r"(proxy-)?authorization|impersonate-.*|x-remote-.*|connection|upgrade|content-length|transfer-encoding"
)


def quoted(path: str) -> str:
    return quote(path, safe="/%:@!$&'()*+,;=?", errors="replace")


def is_login(header: str) -> bool:
    """The API server's proxy would take Authorization for itself. Only a port-forward passes it on."""
    return header.lower() == "authorization"


def check_request(method: str, path: str, headers: Mapping[str, str], is_proxied: bool = True) -> None:
    """Refuse what cannot be sent. No error quotes a header's value or the query, which may hold credentials."""
    if method not in METHODS:
        raise KnopsError(f"{method!r} is no HTTP method that can be sent", f"use one of {', '.join(METHODS)}")
    route = decoded = path.partition("?")[0]
    # Each proxy on the way may decode the path once more.
    while unquote(decoded) != decoded:
        decoded = unquote(decoded)
    steps = {step.partition(";")[0] for step in decoded.split("/")}
    if steps & {".", ".."} or "//" in decoded or "\\" in decoded or not decoded.isprintable():
        raise KnopsError(
            f"The path {route!r} could lead out of the application",
            "give a path such as /healthz, without '.', '..', '//', backslashes or control characters",
        )
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise KnopsError("A header's name holds a space, a colon or another sign that no name has", "correct it")
        if _RESERVED_HEADER.fullmatch(name.lower().replace("_", "-")) and (is_proxied or not is_login(name)):
            raise KnopsError(f"The header {name} is for the API server and cannot reach the application", "remove it")
        if not (value.isascii() and value.isprintable()):
            raise KnopsError(f"The header {name} holds a line break or a character that is not ASCII", "correct it")
