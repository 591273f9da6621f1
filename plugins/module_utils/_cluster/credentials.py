# SPDX-License-Identifier: GPL-3.0-or-later
"""Prove who we are. A credential that expires is renewed once, for all threads."""

from __future__ import annotations

import base64
import copy
import inspect
import threading
import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from .._errors import KnopsError, require
from .._model.objects import Object
from .kubeconfig import Context

# Renew this long before the end, or halfway where a credential lives shorter.
_MARGIN = 30.0


@dataclass(frozen=True, eq=False)
class Proof:
    authorization: str = field(default="", repr=False)
    # The client's certificate and key, as PEM.
    certificate: bytes = field(default=b"", repr=False)
    renew_at: float = float("inf")


def material(entry: Object, name: str) -> bytes:
    """A kubeconfig field that is either a file or, with "-data", base64."""
    try:
        if entry.get(name + "-data"):
            return base64.b64decode(entry[name + "-data"])
        if entry.get(name):
            with open(entry[name], "rb") as file:
                return file.read()
    except OSError as error:
        path = str(entry[name])
        shown = "(not a path)" if "\n" in path or len(path) > 300 else path
        raise KnopsError(f"Cannot read the {name} {shown}: {error.strerror}. Give a readable file's path.") from None
    except (TypeError, ValueError):
        raise KnopsError(f"The kubeconfig's {name}-data is not base64. Get a new kubeconfig.") from None
    return b""


class Credentials:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._lock = threading.Lock()
        self._proof: Proof | None = None

    def current(self) -> Proof:
        with self._lock:
            if self._proof is None or time.time() >= self._proof.renew_at:
                self._proof = self._obtain()
            return self._proof

    def renew(self, rejected: Proof) -> bool:
        """After a 401. Whether there is now another credential to try."""
        with self._lock:
            if self._proof is rejected:
                self._proof = self._obtain()
            proof = self._proof or rejected
        return (proof.authorization, proof.certificate) != (rejected.authorization, rejected.certificate)

    def _obtain(self) -> Proof:
        user = self._context.user
        pair = [material(user, "client-certificate"), material(user, "client-key")]
        certificate = b"\n".join(pair) if any(pair) else b""
        if token := user.get("token") or material(user, "tokenFile").decode(errors="replace"):
            return Proof(_bearer(token), certificate)
        if user.get("exec"):
            return _from_plugin(self._context, certificate)
        if user.get("auth-provider"):
            return Proof(_from_provider(self._context), certificate)
        if user.get("username"):
            basic = base64.b64encode(f"{user['username']}:{user.get('password', '')}".encode()).decode()
            return Proof("Basic " + basic, certificate)
        return Proof("", certificate)


def _bearer(token: object) -> str:
    text = str(token).strip().removeprefix("Bearer ")
    # The HTTP library's own complaint would quote the token.
    if not (text.isascii() and text.isprintable()):
        raise KnopsError("The token holds a line break or another character that no token has. Copy it again.")
    return "Bearer " + text


def _library() -> Any:
    # Imported only here, since that takes longer than most exports.
    return require("kubernetes.config.kube_config", "kubernetes")


def _from_plugin(context: Context, certificate: bytes) -> Proof:
    library, plugin = _library(), context.user["exec"]
    command = plugin.get("command") if isinstance(plugin, dict) else "(malformed)"
    try:
        node = library.ConfigNode
        arguments = (node("exec", plugin), None, node("cluster", context.cluster))
        # Older clients take fewer.
        status = library.ExecProvider(*arguments[: len(inspect.signature(library.ExecProvider).parameters)]).run()
        if status.get("clientCertificateData"):
            certificate = f"{status['clientCertificateData']}\n{status['clientKeyData']}".encode()
        elif not status.get("token"):
            raise ValueError("it gave neither a token nor a certificate")
        renew_at = float("inf")
        if status.get("expirationTimestamp"):
            end = datetime.fromisoformat(status["expirationTimestamp"][:19] + _zone(status["expirationTimestamp"]))
            left = end.timestamp() - time.time()
            renew_at = time.time() + max(left - _MARGIN, left / 2, 1.0)
    except (library.ConfigException, OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        reason = " ".join(str(error).removeprefix("exec: ").split())[:400].rstrip(".")
        raise KnopsError(
            f"The credential plugin {command} of context {context.name} failed: {reason}. "
            "Check that it is installed and that you are logged in."
        ) from None
    return Proof(_bearer(status["token"]) if status.get("token") else "", certificate, renew_at)


def _zone(timestamp: str) -> str:
    return "+00:00" if timestamp.endswith("Z") else timestamp[-6:]


def _from_provider(context: Context) -> str:
    library = _library()
    document = {
        "current-context": "one",
        "contexts": [{"name": "one", "context": {"cluster": "one", "user": "one"}}],
        "clusters": [{"name": "one", "cluster": {"server": context.cluster["server"]}}],
        "users": [{"name": "one", "user": {"auth-provider": copy.deepcopy(context.user["auth-provider"])}}],
    }
    try:
        loader = library.KubeConfigLoader(document)
        loader.load_and_set(require("kubernetes.client", "kubernetes").Configuration())
        return _bearer(loader.token)
    except Exception as error:  # each provider's library has errors of its own, and they may quote tokens
        raise KnopsError(
            f"The auth-provider of context {context.name} gave no token ({type(error).__name__}). Log in again."
        ) from None
