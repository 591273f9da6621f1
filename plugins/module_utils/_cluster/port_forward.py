# SPDX-License-Identifier: GPL-3.0-or-later
"""A connection to a pod's port through the API server, as kubectl port-forward makes it.

It carries the bytes as they are, so an application gets its own Host and Authorization.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._core.errors import require

PROTOCOL = "v4.channel.k8s.io"
# Each message starts with its channel. The first one of each channel only names the port.
_DATA, _ERRORS = b"\0", b"\1"


class PortForward(io.RawIOBase):
    """As much of a socket as http.client needs."""

    def __init__(self, websocket: Any) -> None:
        self._websocket, self._unread = websocket, b""
        self._unnamed = {_DATA, _ERRORS}

    def sendall(self, data: bytes) -> None:
        with _as_os_errors():
            self._websocket.send_binary(_DATA + data)

    def settimeout(self, seconds: float) -> None:
        self._websocket.settimeout(seconds)

    def makefile(self, _mode: str) -> io.BufferedReader[Any]:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._unread:
            with _as_os_errors():
                message = self._websocket.recv()
            if not message:
                return 0
            channel, data = message[:1], message[1:]
            if channel in self._unnamed:
                self._unnamed.remove(channel)
            elif channel == _ERRORS and data:
                raise ConnectionRefusedError("the node cannot connect to the pod's port")
            else:
                self._unread = data
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size

    def close(self) -> None:
        """http.client closes its socket before the body is read, so only end() does."""

    def end(self) -> None:
        self._websocket.shutdown()


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except require("websocket", "kubernetes").WebSocketException as error:
        raise OSError(str(error)) from None
