# SPDX-License-Identifier: GPL-3.0-or-later
"""Which files of a Velero backup to read. It stores each object again under each of its API versions."""

from __future__ import annotations

import re
from collections import Counter

_PATH = re.compile(
    r"(?:^|/)resources/(?P<resource>[a-z0-9.-]+)/(?:(?P<version>v[0-9][a-z0-9]*)(?P<preferred>-preferredversion)?/)?"
    r"(?P<object>(?:namespaces/[^/]+|cluster)/[^/]+)\.json$"
)
_CORE = {"configmaps", "secrets", "serviceaccounts", "persistentvolumeclaims", "namespaces", "services"}
_NEVER_OURS = re.compile(r"[^.]+(?:|\.apps|\.batch|\.autoscaling|\.policy|\..*\.k8s\.io)")


class Chooser:
    """Takes one copy of each object, and none of a kind that cannot be ours: most of an archive is never parsed."""

    def __init__(self, skipped: Counter[str]) -> None:
        self._skipped = skipped
        self._seen: set[str] = set()

    def __call__(self, path: str) -> bool:
        found = _PATH.search(path)
        if not found:
            return True
        # With what comes before it, so that two unpacked backups in one folder are compared and not mixed.
        identity = f"{path[: found.start()]}/{found['resource']}/{found['object']}"
        if (found["version"] and not found["preferred"]) or identity in self._seen:
            return False
        self._seen.add(identity)
        if found["resource"] not in _CORE and _NEVER_OURS.fullmatch(found["resource"]):
            self._skipped[found["resource"]] += 1
            return False
        return True
