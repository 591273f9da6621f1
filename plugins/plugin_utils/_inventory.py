# SPDX-License-Identifier: GPL-3.0-or-later
"""The inventory's hosts as targets: which they are, and a file of its own for each."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ansible.constants import LOCALHOST
from ansible.plugins.loader import lookup_loader

from ..module_utils._core.lists import some
from ._settings import is_unset

Groups = Mapping[str, Sequence[str]]
MOST_NAMED = 5


def as_pattern(value: Any) -> str | None:
    if is_unset(value):
        return None
    parts = value if isinstance(value, list | tuple) else str(value).splitlines()
    return ",".join(str(part).strip() for part in parts if str(part).strip()) or None


def matching(pattern: str, groups: Groups, loader: Any) -> list[str]:
    """The hosts that the pattern names, whatever --limit says."""
    lookup = lookup_loader.get("ansible.builtin.inventory_hostnames", loader=loader)
    return list(lookup.run([pattern], {"groups": groups}))


def unused_warning(groups: Groups) -> str | None:
    hosts = [host for host in groups.get("all", []) if host not in LOCALHOST]
    if not hosts:
        return None
    return (
        f"The inventory's hosts ({some(hosts, MOST_NAMED)}) are not used: this playbook runs once, for localhost. "
        "To make each host a target, add -e migrate_hosts=all, or name a group."
    )


def own_path(path: str, host: str, is_shared: bool, is_host_variable: bool) -> str:
    """The path with the host's name before its extension, unless it was chosen for this host alone."""
    holds_name = re.search(rf"(?<![^\W_]){re.escape(host)}(?![^\W_])", path)
    if not is_shared and (is_host_variable or holds_name):
        return path
    stem, extension = os.path.splitext(path)
    return f"{stem}-{host.replace(os.sep, '_')}{extension}"
