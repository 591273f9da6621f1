# SPDX-License-Identifier: GPL-3.0-or-later
"""The pull secrets that pods use, and which of their entries is for an image."""

from __future__ import annotations

import base64
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from .._model import images
from .._model.bundle import Bundle
from .._model.objects import Key, Object, dig, key_of
from . import references
from .inventory import pod_specs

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
        name, _colon, port = (images.HUB if host in _HUB_NAMES else host).partition(":")
        image_host, _slash, image_path = references.repository(image).partition("/")
        image_name, _colon, image_port = image_host.partition(":")
        patterns, parts = name.split("."), image_name.split(".")
        same_host = len(parts) == len(patterns) and all(map(fnmatchcase, parts, patterns))
        return same_host and port == image_port and image_path.startswith(path)


class PullSecrets:
    """Who uses which pull secret. Only those among the bundle's objects can be read."""

    def __init__(self, bundle: Bundle) -> None:
        objects = {key_of(obj): obj for obj in bundle.objects}
        self._used: dict[Key, set[Key]] = defaultdict(set)
        for user, pod in pod_specs(bundle):
            account = Key("", "ServiceAccount", user.namespace, str(pod.get("serviceAccountName") or "default"))
            # Knative resolves a tag with both.
            for holder in (pod, objects.get(account)):
                names = [dig(ref, "name") for ref in dig(holder, "imagePullSecrets") or []]
                self._used[user] |= {Key("", "Secret", user.namespace, str(name)) for name in names if name}
        self._logins = {key: _logins(objects[key]) for key in self.used_by(self._used) if key in objects}

    def used_by(self, users: Iterable[Key]) -> list[Key]:
        return sorted({secret for user in users for secret in self._used.get(user, ())})

    def is_readable(self, secret: Key) -> bool:
        return self._logins.get(secret) is not None

    def logins(self, image: str, users: Iterable[Key]) -> tuple[Login, ...]:
        """The entries for an image, of these users' secrets only: nobody borrows another's right to pull."""
        entries = (login for secret in self.used_by(users) for login in self._logins.get(secret) or [])
        return tuple({login.auth: login for login in entries if login.covers(image)}.values())


def _logins(secret: Object) -> list[Login] | None:
    """None where the Secret is sealed. Nothing but passwords is taken: an auth file can also name programs to run."""
    data = secret.get("data")
    if data is None:
        return None
    try:
        if ".dockerconfigjson" in data:
            entries = dig(json.loads(base64.b64decode(data[".dockerconfigjson"])), "auths")
        else:
            entries = json.loads(base64.b64decode(data.get(".dockercfg", "")))
    except (TypeError, ValueError):
        return []
    found = []
    for scope, entry in entries.items() if isinstance(entries, dict) else ():
        auth, user, password = (dig(entry, name) for name in ("auth", "username", "password"))
        if not auth and user:
            auth = base64.b64encode(f"{user}:{password or ''}".encode(errors="replace")).decode()
        if auth and isinstance(auth, str):
            found.append(Login(key_of(secret), scope, auth))
    return found
