# SPDX-License-Identifier: GPL-3.0-or-later
"""Look at and replace the files that we write."""

from __future__ import annotations

import contextlib
import errno
import fcntl
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from typing import IO

from .._core.errors import KnopsError
from . import files, pending

_TEMPORARY = re.compile(r"\.knops-[a-z0-9_]{8}")
_LOCK = ".knops-lock"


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
        with open(pending.current(path) or "", "rb") as file:
            return file.read(len(data) + 1) == data
    except OSError:
        return False


def replace(path: str, data: bytes, mode: int = 0o600) -> None:
    """Atomically. A link stays a link."""
    files.check_path(path)
    real = os.path.realpath(path)
    clear_temporary_files(os.path.dirname(real))
    with _writing(path, "it is as it was"):
        os.makedirs(os.path.dirname(real), exist_ok=True)
        descriptor, temporary = tempfile.mkstemp(prefix=".knops-", dir=os.path.dirname(real))
        try:
            with os.fdopen(descriptor, "wb") as file:
                _lock(file)
                os.fchmod(descriptor, mode)
                _fill(file, data)
                os.replace(temporary, real)
        finally:
            with contextlib.suppress(OSError):
                os.unlink(temporary)


def clear_temporary_files(folder: str) -> None:
    """Those of runs that were killed. A run that is alive has locked its own before it writes to it."""
    with contextlib.suppress(OSError):
        for name in filter(_TEMPORARY.fullmatch, os.listdir(folder)):
            with contextlib.suppress(OSError), open(os.path.join(folder, name), "r+b") as file:
                if os.fstat(file.fileno()).st_size:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    os.unlink(file.name)


def change_tree(top: str, contents: Mapping[str, bytes | None]) -> None:
    """Replace each file, or remove it for None: all of them or none, in the way that pending.py describes."""
    with _writing(top, "it is as it was"), _alone_in(top):
        _settle(top)
        if not contents:
            return
        try:
            for path, data in contents.items():
                _create(pending.new_file(path), data or b"")
            _create(os.path.join(top, pending.MARK), b"")
        finally:
            _settle(top)


def _settle(top: str) -> None:
    """Finish a change that has made its mark, and take back one that has not."""
    mark = os.path.join(top, pending.MARK)
    is_marked = os.path.exists(mark)
    below = [entry.path for entry in os.scandir(top) if entry.is_dir() and not entry.name.startswith(".")]
    with _writing(top, "the next export finishes the change" if is_marked else "it is as it was"):
        for folder in (top, *below):
            clear_temporary_files(folder)
            for name in pending.with_new(os.listdir(folder)):
                _settle_file(os.path.join(folder, name), is_marked)
        if is_marked:
            os.unlink(mark)


def _settle_file(path: str, is_marked: bool) -> None:
    new = pending.new_file(path)
    if not os.path.isfile(new):
        return
    if is_marked and os.path.getsize(new):
        os.replace(new, os.path.realpath(path))
        return
    if is_marked and os.path.lexists(path):
        os.unlink(path)
    os.unlink(new)


@contextlib.contextmanager
def _alone_in(top: str) -> Iterator[None]:
    """Wait until no other run changes the tree."""
    os.makedirs(top, exist_ok=True)
    path = os.path.join(top, _LOCK)
    while True:
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "wb") as file:
            _lock(file)
            if _is_still_at(path, file):
                try:
                    yield
                finally:
                    os.unlink(path)
                return


def _is_still_at(path: str, file: IO[bytes]) -> bool:
    """The run that we waited for removes the file that it had locked."""
    try:
        return os.path.samestat(os.stat(path), os.fstat(file.fileno()))
    except FileNotFoundError:
        return False


def _lock(file: IO[bytes]) -> None:
    """Until the file is closed, or the run is killed. A file system without locks must still take a backup."""
    with contextlib.suppress(OSError):
        fcntl.flock(file, fcntl.LOCK_EX)


def _create(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        _fill(file, data)


def _fill(file: IO[bytes], data: bytes) -> None:
    file.write(data)
    file.flush()
    os.fsync(file.fileno())


@contextlib.contextmanager
def _writing(path: str, state: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        way_out = "make room, or choose another dest" if is_full else "choose another dest"
        raise KnopsError(f"Cannot write {path} ({error.strerror}); {state}", way_out) from None
