# SPDX-License-Identifier: GPL-3.0-or-later
"""What proves who we are, and for how long."""

from __future__ import annotations

import base64
import math
from dataclasses import dataclass, field

from ..._core.errors import KnopsError


@dataclass(frozen=True, eq=False)
class Credential:
    authorization: str | None = field(default=None, repr=False)
    # The client's certificate and key, as PEM.
    certificate: bytes | None = field(default=None, repr=False)
    # Both as time.time(). Between the two, a renewal that fails does no harm.
    renew_at: float = math.inf
    expires_at: float = math.inf


def bearer(token: object) -> str:
    text = str(token).strip().removeprefix("Bearer ")
    # The HTTP library's own complaint would quote the token.
    if not (text.isascii() and text.isprintable()):
        raise KnopsError("The token holds a line break or another character that no token has", "Copy it again")
    return "Bearer " + text


def basic(name: bytes, password: bytes) -> str:
    return "Basic " + base64.b64encode(name + b":" + password).decode()
