# SPDX-License-Identifier: GPL-3.0-or-later
"""The pull secrets that pods use, and which of their entries is for an image."""

from __future__ import annotations

import base64
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from ..._core import image_names
from ..._core.bundle import Bundle
from ..._core.objects import Key, Object, dig, key_of
from ..._kinds import api, pods
from ..._references import edges

_HUB_NAMES = ("docker.io", "registry-1.docker.io")


@dataclass(frozen=True)
class Login:
    """One entry of a pull secret."""

    secret: Key
    # A registry, perhaps with wildcards, a path or a scheme.
    scope: str
    # USER:PASSWORD in base64, as auth files have it.
    auth: str = field(repr=False)

    def covers(self, image: str) -> bool:
        """As the kubelet decides it: a wildcard stands for one part of the host's name, and the path is a prefix."""
        host, _slash, path = self.scope.rpartition("://")[2].partition("/")
        if path.partition("/")[0] in ("v1", "v2"):
            path = path.partition("/")[2]
        name, _colon, port = (image_names.HUB if host in _HUB_NAMES else host).partition(":")
        image_host, _slash, image_path = image_names.repository(image).partition("/")
        image_name, _colon, image_port = image_host.partition(":")
        patterns, parts = name.split("."), image_name.split(".")
        same_host = len(parts) == len(patterns) and all(map(fnmatchcase, parts, patterns))
        return same_host and port == image_port and image_path.startswith(path)


class PullSecrets:
    """Who uses which pull secret, and what is in those that we hold."""

    def __init__(self, bundle: Bundle, at_target: Iterable[Object] = ()) -> None:
        """at_target are Secrets and ServiceAccounts that the target has, and that the import leaves as they are."""
        self._versions: dict[Key, list[Object]] = defaultdict(list)
        for obj in (*bundle.objects, *at_target):
            self._versions[key_of(obj)].append(obj)
        specs = [(workload.key, pod) for workload in bundle.workloads for pod in edges.pod_specs(workload)]
        specs += [(key_of(obj), pod) for obj in bundle.objects for pod in pods.pod_specs(obj.get("spec"))]
        self._accounts: set[Key] = set()
        self._used: dict[Key, set[Key]] = defaultdict(set)
        for user, pod in specs:
            # Kubernetes gives a pod its ServiceAccount's pull secrets only if it names none itself.
            if own := pods.pull_secrets(pod, user.namespace):
                self._used[user].update(own)
                continue
            account = pods.account_of(pod, user.namespace)
            self._accounts.add(account)
            for version in self._versions.get(account, []):
                self._used[user].update(pods.pull_secrets(version, user.namespace))
        self._logins = {
            key: [login for secret in self._versions[key] for login in _logins(secret)]
            for key in self.used_by(self._used)
            if any("data" in secret for secret in self._versions.get(key, []))  # A sealed one has none.
        }

    def not_held(self, kind: api.Kind) -> list[Key]:
        """The ServiceAccounts or Secrets that pods name, and that we do not hold."""
        named = sorted(self._accounts) if kind == api.SERVICE_ACCOUNT else self.used_by(self._used)
        return [key for key in named if key not in self._versions]

    def used_by(self, users: Iterable[Key]) -> list[Key]:
        return sorted({secret for user in users for secret in self._used.get(user, ())})

    def is_readable(self, secret: Key) -> bool:
        return secret in self._logins

    def logins(self, image: str, users: Iterable[Key]) -> tuple[Login, ...]:
        """The entries for an image, of these users' secrets only: nobody borrows another's right to pull."""
        entries = (login for secret in self.used_by(users) for login in self._logins.get(secret, []))
        return tuple({login.auth: login for login in entries if login.covers(image)}.values())


def _logins(secret: Object) -> list[Login]:
    """Nothing but passwords is taken: an auth file can also name programs to run."""
    data = secret.get("data") or {}
    try:
        if secret.get("type") == "kubernetes.io/dockerconfigjson":
            entries = dig(json.loads(base64.b64decode(data.get(".dockerconfigjson", ""))), "auths")
        elif secret.get("type") == "kubernetes.io/dockercfg":
            entries = json.loads(base64.b64decode(data.get(".dockercfg", "")))
        else:
            return []  # The kubelet passes over a Secret of any other type.
    except (TypeError, ValueError):
        return []
    found = []
    for scope, entry in entries.items() if isinstance(entries, dict) else ():
        auth, user, password = (dig(entry, name) for name in ("auth", "username", "password"))
        if not auth and user:
            auth = base64.b64encode(f"{user}:{password or ''}".encode(errors="replace")).decode()
        if auth and isinstance(auth, str):
            # The kubelet takes base64 without its padding, and skopeo does not.
            text = "".join(auth.split())
            found.append(Login(key_of(secret), scope, text + "=" * (-len(text) % 4)))
    return found
