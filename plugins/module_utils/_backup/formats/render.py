# SPDX-License-Identifier: GPL-3.0-or-later
"""From a Bundle to the bytes of one file."""

from __future__ import annotations

import gzip
import json

from ..._core.bundle import Bundle
from ..._core.objects import Object
from ..._files import text, yaml_writer
from . import known


def is_json(path: str) -> bool:
    return path.lower().removesuffix(".gz").endswith(".json")


def render(bundle: Bundle, format: str, path: str, warnings: list[str]) -> bytes:
    """YAML, unless the path ends in .json; packed where it ends in .gz."""
    return rendered(known.WRITERS[format].document(bundle, warnings), format, path)


def rendered(document: Object, format: str, path: str) -> bytes:
    if is_json(path):
        content = json.dumps(document, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
    else:
        comments = [
            text.HEADER.format(format),
            *(f"# {line}".rstrip() for line in known.WRITERS[format].advice(document).splitlines()),
        ]
        content = "\n".join([*comments, yaml_writer.dump(document)])
    data = content.encode()
    return gzip.compress(data, compresslevel=6, mtime=0) if path.lower().endswith(".gz") else data
