# SPDX-License-Identifier: GPL-3.0-or-later
"""Look at and replace the files that we write."""

from __future__ import annotations

import contextlib
import errno
import os
import tempfile
from collections.abc import Mapping

from .._core.errors import KnopsError
from . import files


def check_folder(folder: str, dest: str) -> None:
    """Whether files can be made in this folder, once it is there."""
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    if not os.path.isdir(folder):
        raise KnopsError(f"Cannot write {dest}, since {folder} is not a folder", "choose another dest")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise KnopsError(f"Cannot write {dest}, since {folder} is not writable", "choose another dest")


def holds(path: str, data: bytes) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(len(data) + 1) == data
    except OSError:
        return False


def replace(path: str, data: bytes, mode: int = 0o600) -> None:
    """Atomically. A link stays a link."""
    change({path: data}, mode)


def change(contents: Mapping[str, bytes | None], mode: int = 0o600) -> None:
    """Replace each file, or remove it for None. All are on the disk before the first takes its place.

    So a full disk changes nothing, where half of a tree's files would disagree with the other half.
    """
    staged: dict[str, str] = {}
    try:
        for path, data in contents.items():
            if data is not None:
                _stage(path, data, mode, staged)
        for path in list(staged):
            _put_in_place(staged[path], path)
            del staged[path]
    finally:
        for temporary in staged.values():
            with contextlib.suppress(OSError):
                os.unlink(temporary)
    for path, data in contents.items():
        if data is None:
            _remove(path)


def _stage(path: str, data: bytes, mode: int, staged: dict[str, str]) -> None:
    files.check_path(path)
    folder = os.path.dirname(os.path.realpath(path))
    try:
        os.makedirs(folder, exist_ok=True)
        descriptor, staged[path] = tempfile.mkstemp(prefix=".knops-", dir=folder)
        with os.fdopen(descriptor, "wb") as file:
            os.fchmod(descriptor, mode)
            file.write(data)
            file.flush()
            os.fsync(descriptor)
    except OSError as error:
        raise _not_written(path, error) from None


def _put_in_place(temporary: str, path: str) -> None:
    try:
        os.replace(temporary, os.path.realpath(path))
    except OSError as error:
        raise _not_written(path, error) from None


def _not_written(path: str, error: OSError) -> KnopsError:
    way_out = (
        "make room, or choose another dest" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "choose another dest"
    )
    return KnopsError(f"Cannot write {path} ({error.strerror}); it is as it was", way_out)


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError as error:
        raise KnopsError(f"Cannot remove {path} ({error.strerror}), which is out of date", "remove it") from None
