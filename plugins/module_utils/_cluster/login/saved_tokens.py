# SPDX-License-Identifier: GPL-3.0-or-later
"""Save refreshed tokens in their kubeconfig under kubectl's lock, which the kubernetes package does not take."""

from __future__ import annotations

import contextlib
import os
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from ..._core.errors import KnopsError
from ..._core.objects import Object
from ..._files import disk, yaml_writer
from . import kubeconfig
from .kubeconfig import Context

# Another run holds the lock for as long as its provider takes to answer.
LOCK_SECONDS = 30.0
_TOKENS = ("id-token", "refresh-token")


def read(context: Context) -> Object:
    """The tokens as they are in the file now, which kubectl or another run may have refreshed."""
    path = context.user_file
    if path is None:
        return {}
    try:
        config = _config(context, kubeconfig.parse(path.read_bytes(), str(path)))
    except (OSError, KnopsError):
        return {}
    on_disk = {name: config[name] for name in _TOKENS if config.get(name)}
    # After a refresh that could not be saved, ours are newer than the file's.
    is_news = on_disk != context.tokens_on_disk
    context.tokens_on_disk = on_disk
    return on_disk if is_news else {}


def save(context: Context, tokens: dict[str, str]) -> str | None:
    """None, or why they are not saved."""
    path = context.user_file
    if path is None:
        return "the kubeconfig was given as content"
    try:
        before, data = path.stat(), path.read_bytes()
        disk.replace(str(path), _with_tokens(context, data, tokens), mode=stat.S_IMODE(before.st_mode))
    except (OSError, KnopsError):
        return f"{path} cannot be written"
    with contextlib.suppress(OSError):  # root must not take the file from its owner
        os.chown(path, before.st_uid, before.st_gid)
    return None


def _with_tokens(context: Context, data: bytes, tokens: dict[str, str]) -> bytes:
    document = kubeconfig.parse(data, "to save")
    config = _config(context, document)
    for name, token in tokens.items():
        if config.get(name):
            data = data.replace(str(config[name]).encode(), token.encode(errors="replace"))
    config.update(tokens)
    # Where swapping the tokens in the text gives the right document, the file keeps its comments and layout.
    with contextlib.suppress(KnopsError):
        if kubeconfig.parse(data, "to save") == document:
            return data
    return yaml_writer.dump(document).encode()


def _config(context: Context, document: Object) -> Object:
    """The provider's settings in the document."""
    ours = context.user["auth-provider"]["config"]
    with contextlib.suppress(LookupError, TypeError, AttributeError, StopIteration):
        entry = next(entry for entry in document["users"] if str(entry.get("name")) == context.user_name)
        config: Object = entry["user"]["auth-provider"]["config"]
        if all(config.get(name) == ours.get(name) for name in ("idp-issuer-url", "client-id")):
            return config
    raise KnopsError("The user is gone, or is now another login")


@contextlib.contextmanager
def locked(context: Context) -> Iterator[str | None]:
    """Gives None, or why the file must be left alone."""
    path = context.user_file
    lock = Path(f"{path}.lock")
    if path is None or not os.access(path, os.W_OK) or not _take(lock):
        yield f"{path} cannot be written" if path else None
        return
    try:
        yield None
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
