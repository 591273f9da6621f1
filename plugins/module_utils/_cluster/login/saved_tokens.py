# SPDX-License-Identifier: GPL-3.0-or-later
"""Keep an auth-provider's new tokens in the kubeconfig that it came from, under the lock that kubectl takes."""

from __future__ import annotations

import contextlib
import os
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..._core.errors import KnopsError
from ..._core.objects import Object
from ..._files import disk, yaml_writer
from . import kubeconfig
from .kubeconfig import Context

# Another run holds the lock for as long as its provider takes to answer.
LOCK_SECONDS = 30.0
_TOKENS = ("id-token", "refresh-token")


@dataclass(frozen=True)
class Store:
    context: Context
    # Why nothing can be saved.
    problem: str | None = None

    def read(self) -> Object:
        """The tokens as they are in the file now, which kubectl or another run may have refreshed."""
        path = self.context.user_file
        if path is None:
            return {}
        try:
            config = self._config(kubeconfig.parse(path.read_bytes(), str(path))) or {}
        except (OSError, KnopsError):
            return {}
        on_disk = {name: config[name] for name in _TOKENS if config.get(name)}
        # After a refresh that could not be saved, ours are newer than the file's.
        is_news = on_disk != self.context.tokens_on_disk
        self.context.tokens_on_disk = on_disk
        return on_disk if is_news else {}

    def save(self, tokens: dict[str, str]) -> str | None:
        """None, or why they are not saved."""
        path = self.context.user_file
        if self.problem or path is None:
            return self.problem
        try:
            before, data = path.stat(), path.read_bytes()
            disk.replace(str(path), self._with_tokens(data, tokens), mode=stat.S_IMODE(before.st_mode))
        except (OSError, KnopsError):
            return f"{path} cannot be written"
        with contextlib.suppress(OSError):  # root must not take the file from its owner
            os.chown(path, before.st_uid, before.st_gid)
        return None

    def _with_tokens(self, data: bytes, tokens: dict[str, str]) -> bytes:
        document = kubeconfig.parse(data, "to save")
        if (config := self._config(document)) is None:
            raise KnopsError("the user is gone")
        for name, token in tokens.items():
            if config.get(name):
                data = data.replace(str(config[name]).encode(), token.encode(errors="replace"))
        config.update(tokens)
        # Where swapping the tokens in the text gives the right document, the file keeps its comments and layout.
        with contextlib.suppress(KnopsError):
            if kubeconfig.parse(data, "to save") == document:
                return data
        return yaml_writer.dump(document).encode()

    def _config(self, document: Object) -> Object | None:
        """The provider's settings in the document, unless the entry is now another login."""
        ours = self.context.user["auth-provider"]["config"]
        with contextlib.suppress(LookupError, TypeError, AttributeError, StopIteration):
            entry = next(entry for entry in document["users"] if str(entry.get("name")) == self.context.user_name)
            config: Object = entry["user"]["auth-provider"]["config"]
            if all(config.get(name) == ours.get(name) for name in ("idp-issuer-url", "client-id")):
                return config
        return None


@contextlib.contextmanager
def locked(context: Context) -> Iterator[Store]:
    path = context.user_file
    if path is None:
        yield Store(context, "the kubeconfig was given as content")
        return
    lock = Path(f"{path}.lock")
    if not os.access(path, os.W_OK) or not _take(lock):
        yield Store(context, f"{path} cannot be written")
        return
    try:
        yield Store(context)
    finally:
        with contextlib.suppress(OSError):
            lock.unlink()


def _take(lock: Path) -> bool:
    deadline = time.monotonic() + LOCK_SECONDS
    while time.monotonic() < deadline:
        try:
            lock.touch(mode=0, exist_ok=False)
        except FileExistsError:
            time.sleep(0.05)
        except OSError:
            return False
        else:
            return True
    raise KnopsError(
        f"The login's token has expired, and a new one could not be saved while {lock} exists",
        "if no kubectl or other run is writing the kubeconfig, remove that file",
    )
