# SPDX-License-Identifier: GPL-3.0-or-later
"""Choose and renew a credential. The kubernetes package ranks token over tokenFile, and runs needless plugins."""

from __future__ import annotations

import copy
import threading
import time
from dataclasses import replace

from ..._core.errors import KnopsError, require
from ..notices import Notices
from . import exec_plugin, oidc
from .credential import Credential, basic, bearer
from .kubeconfig import Context, material

_TOKEN_FILE_SECONDS = 60.0
# For this long a failure is the answer for all threads, or each would wait for a stuck plugin in its turn.
_FAILURE_SECONDS = 2.0


class Login:
    """A credential that expires is renewed once, for all threads."""

    def __init__(self, context: Context, notices: Notices) -> None:
        self._context = context
        self._notices = notices
        self._lock = threading.Lock()
        self._credential: Credential | None = None
        self._failure: tuple[KnopsError, float] | None = None

    def current(self) -> Credential:
        with self._lock:
            if self._credential is None:
                self._credential = self._obtain()
            elif time.time() >= self._credential.renew_at:
                self._credential = self._renew_early(self._credential)
            return self._credential

    def renew(self, rejected: Credential) -> bool:
        """After a 401. Whether there is now another credential to try."""
        with self._lock:
            if self._credential is rejected:
                self._credential = self._obtain()
            now = self._credential or rejected
        return (now.authorization, now.certificate) != (rejected.authorization, rejected.certificate)

    def _renew_early(self, old: Credential) -> Credential:
        try:
            return self._obtain()
        except KnopsError as error:
            if time.time() >= old.expires_at:
                raise
            self._notices.warn(f"{error.cause}. The run went on with the credential that it had.")
            return replace(old, renew_at=min(time.time() + 5 * _FAILURE_SECONDS, old.expires_at))

    def _obtain(self) -> Credential:
        if self._failure and time.monotonic() < self._failure[1]:
            raise KnopsError(self._failure[0].cause, self._failure[0].way_out)
        try:
            return _credential(self._context, self._notices)
        except KnopsError as error:
            self._failure = error, time.monotonic() + _FAILURE_SECONDS
            raise


def _credential(context: Context, notices: Notices) -> Credential:
    user = context.user
    certificate, key = material(user, "client-certificate"), material(user, "client-key")
    if certificate and key:
        certificate += b"\n" + key
    if user.get("tokenFile"):
        return Credential(bearer(_token_from_file(context)), certificate, time.time() + _TOKEN_FILE_SECONDS)
    if user.get("token"):
        return Credential(bearer(user["token"]), certificate)
    if user.get("username"):
        return Credential(basic(str(user["username"]).encode(), str(user.get("password") or "").encode()), certificate)
    if provider := user.get("auth-provider"):
        if isinstance(provider, dict) and provider.get("name") == "oidc":
            return replace(oidc.credential(context, notices), certificate=certificate)
        return Credential(_from_retired_provider(context), certificate)
    if user.get("exec") and not certificate:
        return exec_plugin.credential(context, notices)
    return Credential(None, certificate)


def _token_from_file(context: Context) -> str:
    """The file wins, since it is what rotates. The token beside it is for when the file cannot be read."""
    try:
        token = (material(context.user, "tokenFile") or b"").decode(errors="replace").strip()
        if not token:
            raise KnopsError(f"The tokenFile {context.user['tokenFile']} is empty", "Put a token into it")
    except KnopsError:
        if not context.user.get("token"):
            raise
        return str(context.user["token"])
    return token


def _from_retired_provider(context: Context) -> str:
    """Providers such as gcp, which kubectl has dropped and the kubernetes package still knows."""
    # Imported only here, since that takes longer than most exports.
    library = require("kubernetes.config.kube_config", "kubernetes")
    document = {
        "current-context": "one",
        "contexts": [{"name": "one", "context": {"cluster": "one", "user": "one"}}],
        "clusters": [{"name": "one", "cluster": {"server": context.cluster["server"]}}],
        "users": [{"name": "one", "user": {"auth-provider": copy.deepcopy(context.user["auth-provider"])}}],
    }
    try:
        loader = library.KubeConfigLoader(document)
        loader.load_and_set(require("kubernetes.client", "kubernetes").Configuration())
        return bearer(loader.token)
    except Exception as error:  # each provider's library has errors of its own, and they may quote tokens
        raise KnopsError(
            f"The auth-provider of context {context.name} gave no token ({type(error).__name__})", "Log in again"
        ) from None
