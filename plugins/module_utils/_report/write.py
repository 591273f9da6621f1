# SPDX-License-Identifier: GPL-3.0-or-later
"""Write a result to a file, in the format that its extension names."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from .._errors import KnopsError
from .._model.objects import Object
from . import markdown, page
from .view import worst_first

# A list of what goes in, not of what stays out: a result may also carry a bundle with Secrets.
FIELDS = ("changed", "failed", "msg", "dest", "summary", "matches", "warnings", "unchecked", "differences")


def _json(result: Object, action: str, check_mode: bool) -> str:
    report = {"action": action, "check_mode": check_mode, "failed": False}
    report |= {field: result[field] for field in FIELDS if field in result}
    report |= {field: worst_first(result.get(field)) for field in ("services", "objects")}
    return json.dumps(report, indent=2, default=str) + "\n"


RENDERERS: dict[str, Callable[[Object, str, bool], str]] = {
    ".json": _json,
    ".md": markdown.render,
    ".markdown": markdown.render,
    ".html": page.render,
    ".htm": page.render,
}


def check_report_path(path: str) -> None:
    """Refuse, before any work, a path that could not take the report afterwards."""
    file = Path(path)
    if file.suffix.lower() not in RENDERERS:
        raise KnopsError(f"Cannot tell the format of the report {path}: end its name with .json, .md or .html.")
    if os.path.isdir(file):
        raise KnopsError(f"Cannot write the report {path}: that is a folder. Name a file.")
    try:
        tempfile.TemporaryFile(dir=file.parent).close()
    except OSError as error:
        raise _unwritable(file, error) from None


def write_report(path: str, result: Object, *, action: str, check_mode: bool) -> None:
    check_report_path(path)
    file = Path(path)
    text = RENDERERS[file.suffix.lower()](result, action, check_mode)
    try:
        handle, draft = tempfile.mkstemp(dir=file.parent, prefix=".report-")
        try:
            with open(handle, "w", encoding="utf-8") as stream:
                stream.write(text)
            os.replace(draft, file)
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(draft)
    except OSError as error:
        raise _unwritable(file, error) from None


def _unwritable(file: Path, error: OSError) -> KnopsError:
    return KnopsError(
        f"Cannot write the report {file}: {error.strerror}. Name a file in a folder that exists and is writable."
    )
