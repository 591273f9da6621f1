# SPDX-License-Identifier: GPL-3.0-or-later
"""Which files of a Velero backup to read. It stores each object again under each of its API versions."""

from __future__ import annotations

import re
from collections import Counter

from ..._core.objects import Key, Object, dig
from ..._kinds import KNOWN_KINDS, POD_KINDS
from ..._kinds.kind_names import plural

_PATH = re.compile(
    r"(?:^|[/:])resources/(?P<resource>[a-z0-9.-]+)/"
    r"(?:(?P<version>v[0-9][a-z0-9]*)(?P<preferred>-preferredversion)?/)?"
    r"(?P<object>(?:namespaces/(?P<namespace>[^/]+)|cluster)/(?P<name>[^/]+))\.json$"
)
# What lies beside the archive in the bucket.
_BESIDE = re.compile(
    r"-(?:logs|results)\.gz$"
    r"|-(?:resource-list|itemoperations|volumeinfo|podvolumebackups|volumesnapshots|csi-volume[a-z]+)\.json\.gz$"
)
_CORE = {plural(kind): kind for kind in (*POD_KINDS, "Namespace", "Service")}
_KINDS = _CORE | {plural(kind): kind for kind in ("Configuration", "Revision", *KNOWN_KINDS)}
_NEVER_OURS = re.compile(r"[^.]+(?:|\.apps|\.batch|\.autoscaling|\.policy|\..*\.k8s\.io)")


class Chooser:
    """Takes one copy of each object, and none of a kind that cannot be ours: most of an archive is never parsed."""

    def __init__(self, skipped: Counter[str], include_kinds: list[str]) -> None:
        self._skipped = skipped
        self._seen: set[str] = set()
        further = [word.strip().lower().partition(".")[0] for word in include_kinds]
        self._further = {*further, *map(plural, further)}

    def __call__(self, path: str) -> bool:
        if _BESIDE.search(path):
            self._skipped["log or list of Velero's"] += 1
            return False
        found = _PATH.search(path)
        if not found:
            return True
        resource = found["resource"]
        # With what comes before it, so that two unpacked backups in one folder are compared and not mixed.
        identity = f"{path[: found.start()]}/{resource}/{found['object']}"
        if (found["version"] and not found["preferred"]) or identity in self._seen:
            return False
        self._seen.add(identity)
        if resource in _CORE or resource.partition(".")[0] in self._further or not _NEVER_OURS.fullmatch(resource):
            return True
        self._skipped[resource] += 1
        return False


def key_at(path: str) -> Key | None:
    """The object that belongs at this path. For a kind that we do not know, its plural stands in."""
    found = _PATH.search(path)
    if not found:
        return None
    resource, _dot, group = found["resource"].partition(".")
    return Key(group, _KINDS.get(resource, resource), found["namespace"] or "", found["name"])


def doubts(document: Object) -> list[str]:
    """What velero-backup.json, which lies beside the archive, says of it."""
    phase = dig(document, "status", "phase")
    if (document.get("apiVersion"), document.get("kind")) != ("velero.io/v1", "Backup") or phase in (None, "Completed"):
        return []
    return [f"Velero gave this backup the phase {str(phase)[:63]!r}, so objects may be missing from it."]
