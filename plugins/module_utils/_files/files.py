# SPDX-License-Identifier: GPL-3.0-or-later
"""The files behind a path: itself, those of a folder, or those of a tar archive, with gzip taken off."""

from __future__ import annotations

import gzip
import os
import stat
import tarfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple, cast

from .._core.errors import KnopsError
from . import limits, pending

_GZIP = b"\x1f\x8b"
_TEXT = (".yaml", ".yml", ".json", ".jsonl", ".ndjson")
_PACKED = (".gz", ".tgz", ".tar")
_CHUNK = limits.MIB

Wanted = Callable[[str], bool]


class File(NamedTuple):
    origin: str
    data: bytes
    # The user named this very file, so it must be what we read.
    named: bool


def check_path(path: str) -> None:
    try:
        possible = b"\0" not in os.fsencode(path)
    except UnicodeError:
        possible = False
    if not possible:
        raise KnopsError(f"{path!r} has a character that no path can have", "correct it")


def below(src: str, chooser: Callable[[], Wanted]) -> Iterator[File]:
    """Each folder or archive gets a chooser, which is asked about each path before that file is read."""
    check_path(src)
    try:
        if not os.path.isdir(src):
            yield from _contents(src, chooser, named=True)
            return
        paths = listed(src)
        if sum(os.path.getsize(pending.current(path) or path) for path in paths) > limits.ARCHIVE_BYTES:
            raise limits.too_big(src, limits.ARCHIVE_BYTES)
        for path in filter(chooser(), paths):
            yield from _contents(path, chooser, named=False)
    except OSError as error:
        raise KnopsError(
            f"Cannot read {error.filename or src} ({error.strerror})",
            "check the path and its permissions, on the host where the module runs",
        ) from None


def listed(folder: str) -> list[str]:
    """Files with the ending of a format that we read. What is hidden, such as .git, is passed over."""

    def refuse(error: OSError) -> None:
        raise error

    found: list[str] = []
    visited = {os.path.realpath(folder)}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        real = {name: os.path.realpath(os.path.join(parent, name)) for name in sorted(folders) if name[0] != "."}
        folders[:] = [name for name, path in real.items() if path not in visited]
        visited.update(real.values())
        visible = [
            name for name in pending.with_new(names) if name[0] != "." and name.lower().endswith(_TEXT + _PACKED)
        ]
        found += filter(pending.current, (os.path.join(parent, name) for name in visible))
    return found


def _contents(path: str, chooser: Callable[[], Wanted], named: bool) -> Iterator[File]:
    current = pending.current(path) or path
    status = os.stat(current)
    if not stat.S_ISREG(status.st_mode):
        raise KnopsError(f"{path} is neither a file nor a folder", "save its content to a file first")
    with open(current, "rb") as raw:
        packed = raw.read(2) == _GZIP
        raw.seek(0)
        try:
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if packed else raw
            archive = stream.read(tarfile.BLOCKSIZE)[257:263] in (b"ustar\0", b"ustar ")
            limit = limits.ARCHIVE_BYTES if archive else limits.FILE_BYTES
            if status.st_size > limit:
                raise limits.too_big(path, limit)
            size = _measure(raw, stream, path, limit) if packed else status.st_size
            stream.seek(0)
            if archive:
                yield from _members(stream, path, chooser())
            else:
                yield _counted(File(path, stream.read(size), named))
        except (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError, ValueError, RecursionError):
            raise KnopsError(f"{path} is a packed file that is cut short or damaged", "get a whole copy") from None


def _measure(raw: IO[bytes], stream: IO[bytes], path: str, limit: int) -> int:
    """Unpack once and keep nothing, so that a file that is too big or damaged is refused before any parsing."""
    size, packed_size = stream.tell(), os.fstat(raw.fileno()).st_size
    while chunk := stream.read(_CHUNK):
        size += len(chunk)
        # To unpack gigabytes takes seconds, so the rest of a large archive is taken to expand as its start did.
        if size > limits.FILE_BYTES and size * packed_size // raw.tell() > limit:
            raise limits.too_big(path, limit)
        if size > limits.FREELY_EXPANDED + limits.EXPANSION * raw.tell():
            raise KnopsError(
                f"{path} expands more than {limits.EXPANSION} times, which no backup does",
                "if you trust it, unpack it and give the result",
            )
    if size > limit:
        raise limits.too_big(path, limit)
    return size


def _counted(file: File) -> File:
    """Before any copy is made, so that a refusal needs no more memory than the file."""
    count = file.data.count
    if max(count(b"\n"), count(b","), count(b"[") + count(b"{") + count(b"- ")) > limits.ENTRIES:
        raise KnopsError(f"{file.origin} has more than {limits.ENTRIES:,} lines or values", "split it by namespace")
    return file


def _members(stream: IO[bytes], path: str, wanted: Wanted) -> Iterator[File]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # tarfile would keep every header
            hidden = any(part.startswith(".") and part.strip(".") for part in member.name.split("/"))
            if not member.isfile() or hidden or not member.name.lower().endswith(_TEXT) or not wanted(member.name):
                continue
            origin = f"{path}:{member.name if member.name.isprintable() else repr(member.name)}"
            if member.size > limits.FILE_BYTES or member.issparse():
                raise limits.too_big(origin, limits.FILE_BYTES)
            # Not with extractfile, which holds the content twice.
            stream.seek(member.offset_data)
            if len(data := stream.read(member.size)) != member.size:
                raise EOFError
            yield _counted(File(origin, data, named=False))
        # tarfile takes a missing or damaged header for the end. A true end is two blocks of zeros.
        stream.seek(archive.offset)
        if stream.read(2 * tarfile.BLOCKSIZE) != bytes(2 * tarfile.BLOCKSIZE):
            raise EOFError
