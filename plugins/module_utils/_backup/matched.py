# SPDX-License-Identifier: GPL-3.0-or-later
"""When a backup last matched its source. An unchanged backup keeps its bytes, so a hidden file beside it says so."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from datetime import datetime
from pathlib import Path

from .._core.errors import KnopsError
from .._core.objects import Object
from .._files import disk, files, pending


def path_beside(backup: str) -> Path:
    real = Path(os.path.realpath(backup))
    return real.parent / f".{real.name}.matched"


def note(backup: str, time: datetime) -> None:
    """A backup is no worse for a folder in which this cannot be written."""
    with contextlib.suppress(KnopsError, OSError):
        _write(backup, {"matched": time.isoformat(timespec="seconds"), "sha256": _digest(backup)})


def name(backup: str, title: str) -> None:
    """Say what a temporary copy is a copy of."""
    path_beside(backup).unlink(missing_ok=True)
    _write(backup, {"title": title})


def title_of(backup: str) -> str:
    return str(_read(backup).get("title") or backup)


def time_of(backup: str) -> datetime | None:
    """None where there is no record, or where the backup has been changed or replaced since."""
    record = _read(backup)
    with contextlib.suppress(KeyError, TypeError, ValueError, OSError):
        if record["sha256"] == _digest(backup):
            return datetime.fromisoformat(record["matched"]).astimezone()
    return None


def _write(backup: str, fields: Object) -> None:
    disk.replace(str(path_beside(backup)), json.dumps(_read(backup) | fields).encode())


def _read(backup: str) -> Object:
    with contextlib.suppress(OSError, ValueError):
        if isinstance(record := json.loads(path_beside(backup).read_bytes()), dict):
            return record
    return {}


def _digest(backup: str) -> str:
    digest = hashlib.sha256()
    for path in files.listed(backup) if os.path.isdir(backup) else [backup]:
        digest.update(Path(pending.current(path) or path).read_bytes())
    return digest.hexdigest()
