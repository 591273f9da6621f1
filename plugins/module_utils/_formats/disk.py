# SPDX-License-Identifier: GPL-3.0-or-later
"""Look at and replace the files that we write."""

from __future__ import annotations

import contextlib
import os
import tempfile

from .._errors import KnopsError
from . import files, kn, native, text


def format_of(path: str) -> str | None:
    """The format of a file that we wrote, also if it was cut short. None for any other file."""
    try:
        (file,) = files.below(path, lambda: lambda _member: False)
        data = text.as_utf8(file.data, path)
        written = text.written_as(data)
        if written not in (None, "bundle") or (written and f"\napiVersion: {native.API_VERSION}\n".encode() in data):
            return written
    except (KnopsError, ValueError):
        return None
    try:
        ((_line, document),) = text.documents(data, path)
    except (KnopsError, ValueError):
        return written
    if native.claims(document):
        native.check_version(document, path)
        return "bundle"
    # JSON has no room for the header.
    return "kn" if data.startswith(b"{") and isinstance(document, dict) and kn.claims(document) else written


def check_replaceable(path: str, format: str) -> None:
    if not os.path.exists(path):
        check_folder(os.path.dirname(os.path.realpath(path)), path)
        return
    if not os.path.isfile(path):
        raise KnopsError(f"{path} is not a file: give the path of a file or, for a folder, set layout to tree.")
    check_folder(os.path.dirname(os.path.realpath(path)), path)
    if os.path.getsize(path) and (found := format_of(path)) != format:
        what = f"has format {found}, not {format}" if found else "is not a file that this collection wrote"
        raise KnopsError(f"{path} exists and {what}, so nothing was written: remove it, or choose another dest.")


def check_folder(folder: str, dest: str) -> None:
    """Whether files can be made in this folder, once it is there."""
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    if not os.path.isdir(folder):
        raise KnopsError(f"Cannot write {dest}, since {folder} is not a folder: choose another dest.")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise KnopsError(f"Cannot write {dest}, since {folder} is not writable: choose another dest.")


def holds(path: str, data: bytes) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(len(data) + 1) == data
    except OSError:
        return False


def replace(path: str, data: bytes) -> None:
    """Atomically, with mode 0600. A link stays a link."""
    real = os.path.realpath(path)
    temporary = None
    try:
        os.makedirs(os.path.dirname(real), exist_ok=True)
        descriptor, temporary = tempfile.mkstemp(prefix=".knops-", dir=os.path.dirname(real))
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, real)
    except OSError as error:
        raise KnopsError(f"Cannot write {path} ({error.strerror}); it is as it was: choose another dest.") from None
    finally:
        if temporary:
            with contextlib.suppress(OSError):
                os.unlink(temporary)


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError as error:
        raise KnopsError(f"Cannot remove {path} ({error.strerror}), whose Service is gone: remove it.") from None
