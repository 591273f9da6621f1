# SPDX-License-Identifier: GPL-3.0-or-later
"""Find one context in kubeconfig files, as kubectl does. No error quotes their content: it holds credentials."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from .._errors import KnopsError, require
from .._model.objects import Object

_FILE_FIELDS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_SECTIONS = ("cluster", "user", "context")


@dataclass
class Context:
    """The cluster and user entries, in a kubeconfig's own terms, with absolute paths."""

    name: str = ""
    namespace: str = "default"
    cluster: Object = field(default_factory=dict)
    user: Object = field(default_factory=dict, repr=False)


def load(kubeconfig: object, context: str | None) -> Context:
    """kubeconfig is a dict, a file's text, or paths as in KUBECONFIG."""
    if isinstance(kubeconfig, dict):
        return _choose([(kubeconfig, Path.cwd())], context, "the given kubeconfig")
    if not isinstance(kubeconfig, str):
        raise KnopsError("kubeconfig must be the path of a file, or its content as a dictionary.")
    if "\n" in kubeconfig.strip() or kubeconfig.lstrip().startswith("{"):
        return _choose([(_parse(kubeconfig, "given as text"), Path.cwd())], context, "the given kubeconfig")
    paths = [Path(os.path.expanduser(part)) for part in kubeconfig.strip().split(os.pathsep) if part]
    present = [path for path in paths if os.path.exists(path)] or paths
    return _choose([(_read(path), path.absolute().parent) for path in present], context, f"the kubeconfig {kubeconfig}")


def _read(path: Path) -> Object:
    try:
        return _parse(path.read_bytes(), str(path))
    except (OSError, ValueError) as error:
        # A very long "path" is content that was pasted in its place.
        shown = str(path) if len(str(path)) < 300 else "that was given"
        reason = getattr(error, "strerror", None) or "not a path"
        raise KnopsError(f"Cannot read the kubeconfig {shown}: {reason}. Give the path of a readable one.") from None


def _parse(text: str | bytes, origin: str) -> Object:
    yaml = require("yaml", "PyYAML")
    try:
        document = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise KnopsError(f"The kubeconfig {origin} is not YAML{place}. Check it with 'kubectl config view'.") from None
    if not isinstance(document, dict):
        raise KnopsError(f"The kubeconfig {origin} is no kubeconfig. Check it with 'kubectl config view'.")
    return document


def _choose(documents: list[tuple[Object, Path]], name: str | None, origin: str) -> Context:
    entries: dict[str, dict[str, Object]] = {section: {} for section in _SECTIONS}
    for document, folder in documents:
        name = name or document.get("current-context")
        for section, found in entries.items():
            listed = document.get(section + "s") or []
            if not isinstance(listed, list) or not all(_is_entry(entry, section) for entry in listed):
                raise KnopsError(f"The {section}s of {origin} are malformed. Check it with 'kubectl config view'.")
            for entry in listed:
                found.setdefault(str(entry.get("name")), _anchored(entry.get(section) or {}, folder))
    known = ", ".join(sorted(entries["context"])) or "none"
    if not name:
        raise KnopsError(f"No context is current in {origin}. Set context to one of: {known}.")
    if (context := entries["context"].get(str(name))) is None:
        raise KnopsError(f"There is no context {name} in {origin}. Set context to one of: {known}.")
    if (cluster := entries["cluster"].get(str(context.get("cluster")))) is None:
        raise KnopsError(f"The context {name} names a cluster that {origin} lacks. Add it, or set another context.")
    user = entries["user"].get(str(context.get("user")), {})
    return Context(str(name), str(context.get("namespace") or "default"), cluster, user)


def _is_entry(entry: object, section: str) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get(section) or {}, dict)


def _anchored(entry: Object, folder: Path) -> Object:
    anchored = {
        key: str(folder / str(value)) if key in _FILE_FIELDS and value else value for key, value in entry.items()
    }
    plugin = entry.get("exec")
    if isinstance(plugin, dict) and os.sep in str(plugin.get("command")):
        anchored["exec"] = {**plugin, "command": str(folder / plugin["command"])}
    return anchored
