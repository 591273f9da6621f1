# SPDX-License-Identifier: GPL-3.0-or-later
"""Find one context in kubeconfig files, as kubectl does. No error quotes their content: it holds credentials.

The kubernetes package fails on UTF-16 and on a second document, and importing it would slow every task down.
"""

from __future__ import annotations

import base64
import copy
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..._core.errors import KnopsError, require
from ..._core.objects import Object
from ..._files import scalars

_FILE_FIELDS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_SECTIONS = ("cluster", "user", "context")
_CHECK_IT = "Check it with 'kubectl config view'"


@dataclass
class Context:
    """The cluster and user entries, in a kubeconfig's own terms, with absolute paths."""

    name: str | None = None
    namespace: str = "default"
    cluster: Object = field(default_factory=dict, repr=False)
    user: Object = field(default_factory=dict, repr=False)
    # Where the user entry stands, so that refreshed tokens can be saved there, and those that were last read there.
    user_name: str | None = None
    user_file: Path | None = None
    tokens_on_disk: Object | None = field(default=None, repr=False)
    # What the user should know about how the task's options were understood.
    warnings: list[str] = field(default_factory=list)


def load(kubeconfig: object, context: str | None) -> Context:
    """kubeconfig is a dict, a file's text, or paths as in KUBECONFIG."""
    if isinstance(kubeconfig, dict):
        return _choose([(copy.deepcopy(kubeconfig), None)], context, "the given kubeconfig")
    if not isinstance(kubeconfig, str):
        raise KnopsError("kubeconfig must be the path of a file, or its content as a dictionary")
    if "\n" in kubeconfig.strip() or kubeconfig.lstrip().startswith("{"):
        document = parse(kubeconfig.encode(errors="replace"), "given as text")
        return _choose([(document, None)], context, "the given kubeconfig")
    paths = [Path(os.path.expanduser(part)) for part in kubeconfig.strip().split(os.pathsep) if part]
    present = [path for path in paths if os.path.exists(path)] or paths
    documents = [(parse(_read(path, "kubeconfig"), str(path)), path.absolute()) for path in present]
    return _choose(documents, context, f"the kubeconfig {kubeconfig}")


def material(entry: Object, name: str) -> bytes | None:
    """A kubeconfig field that is either a file or, with "-data", base64."""
    if not entry.get(name + "-data"):
        return _read(str(entry[name]), name) if entry.get(name) else None
    try:
        return base64.b64decode(entry[name + "-data"])
    except (TypeError, ValueError):
        raise KnopsError(f"The kubeconfig's {name}-data is not base64", "Get a new kubeconfig") from None


def parse(data: bytes, origin: str) -> Object:
    """The first document. Unlike in a manifest, a key may be there twice, and then the last counts."""
    yaml = require("yaml", "PyYAML")
    try:
        document = next(yaml.load_all(data, _loader(yaml)), None) or {}
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise KnopsError(f"The kubeconfig {origin} is not YAML{place}", _CHECK_IT) from None
    if not isinstance(document, dict):
        raise KnopsError(f"The kubeconfig {origin} is no kubeconfig", _CHECK_IT)
    return document


def _loader(yaml: Any) -> Any:
    """One that leaves a password such as 12:30, or an argument such as 2024-01-01, the text that it is for kubectl."""

    def plain(loader: Any, node: Any) -> object:
        return scalars.resolve(loader.construct_scalar(node))

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for tag in ("int", "float", "timestamp", "value"):
        loader.add_constructor("tag:yaml.org,2002:" + tag, plain)
    return loader


def _read(path: Path | str, what: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except (OSError, ValueError) as error:
        # A very long "path" is content that was pasted in its place.
        shown = "(not a path)" if "\n" in str(path) or len(str(path)) >= 300 else path
        reason = getattr(error, "strerror", None) or "not a path"
        raise KnopsError(f"Cannot read the {what} {shown}: {reason}", "Give a readable file's path") from None


def _choose(documents: Sequence[tuple[Object, Path | None]], name: str | None, origin: str) -> Context:
    """Of entries with one name, and of current contexts, the first file's counts."""
    entries: dict[str, dict[str, Object]] = {section: {} for section in _SECTIONS}
    user_files: dict[str, Path | None] = {}
    for document, path in documents:
        name = name or document.get("current-context")
        folder = path.parent if path else Path.cwd()
        for section, found in entries.items():
            listed = document.get(section + "s") or []
            if not isinstance(listed, list) or not all(_is_entry(entry, section) for entry in listed):
                raise KnopsError(f"The {section}s of {origin} are malformed", _CHECK_IT)
            for entry in listed:
                found.setdefault(str(entry.get("name")), _anchored(entry.get(section) or {}, folder))
        user_files = dict.fromkeys(entries["user"], path) | user_files
    choose_one = "Set context to one of: " + (", ".join(sorted(entries["context"])) or "none")
    if not name:
        raise KnopsError(f"No context is current in {origin}", choose_one)
    if (context := entries["context"].get(str(name))) is None:
        raise KnopsError(f"There is no context {name} in {origin}", choose_one)
    if (cluster := entries["cluster"].get(str(context.get("cluster")))) is None:
        raise KnopsError(f"The context {name} names a cluster that {origin} lacks", "Add it, or set another context")
    namespace, user = str(context.get("namespace") or "default"), str(context.get("user"))
    return Context(str(name), namespace, cluster, entries["user"].get(user, {}), user, user_files.get(user))


def _is_entry(entry: object, section: str) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get(section) or {}, dict)


def _anchored(entry: Object, folder: Path) -> Object:
    anchored = {
        key: str(folder / str(value)) if key in _FILE_FIELDS and value else value for key, value in entry.items()
    }
    plugin = entry.get("exec")
    if isinstance(plugin, dict) and os.sep in str(plugin.get("command")):
        anchored["exec"] = {**plugin, "command": str(folder / str(plugin["command"]))}
    return anchored
