# SPDX-License-Identifier: GPL-3.0-or-later
"""The changes in one line, fit for the subject of a commit. It names images and traffic, and no other value."""

from __future__ import annotations

import re

from ..._core import image_names
from ..._core.bundle import Bundle, Workload
from ..._core.lists import shortened
from ..._core.objects import Key
from ..._core.traffic import split
from .changes import ADDED, REMOVED, RESEALED, TRAFFIC, Entry

LONGEST = 200
NOTHING = "nothing changed"
# What a deploy changes beside the image, whatever its author asked for.
_BY_DEPLOY = re.compile(r"\.image$|\[client\.knative\.dev/")


def summary(found: dict[Key, list[Entry]], before: Bundle, after: Bundle) -> str:
    """Removals come first and additions last, so that a cut line still shows what was lost."""
    old, new = ({workload.key: workload for workload in bundle.workloads} for bundle in (before, after))
    ranked = []
    for key, changes in found.items():
        is_workload = key in old or key in new
        if key in old and key in new:
            what = _of_workload(old[key], new[key], changes)
        elif changes[0].field is None:
            what = changes[0].change
        else:
            what = RESEALED if {change.change for change in changes} == {RESEALED} else "changed"
        subject = (new.get(key) or old[key]).title if is_workload else str(key)
        ranked.append(((not is_workload, what != REMOVED, what == ADDED), f"{subject} {what}"))
    return _joined([phrase for _rank, phrase in sorted(ranked)]) or NOTHING


def _of_workload(old: Workload, new: Workload, changes: list[Entry]) -> str:
    pairs = zip(image_names.of(old.template["spec"]), image_names.of(new.template["spec"]), strict=False)
    parts = [_move(before, after) for before, after in pairs if before != after]
    fields = [change.field or "" for change in changes if change.key == new.key]
    if any(field != TRAFFIC and not _BY_DEPLOY.search(field) for field in fields):
        parts.append("settings changed")
    if not parts and old.latest_created != new.latest_created:
        parts.append("deployed again")
    if TRAFFIC in fields and not (parts and _serves_its_template(old) and _serves_its_template(new)):
        parts.append(f"traffic to {split(new.traffic)}")
    return ", ".join(parts) or "Revisions changed"


def _serves_its_template(workload: Workload) -> bool:
    return {target["revision"] for target in workload.traffic} == {workload.latest_created}


def _move(before: str, after: str) -> str:
    (old_name, old_version), (new_name, new_version) = _parted(before), _parted(after)
    if old_name == new_name:
        return f"{old_version or ':latest'} to {new_version or ':latest'}"
    return f"{old_name}{old_version} to {new_name}{new_version}"


def _parted(image: str) -> tuple[str, str]:
    """An image's repository, and its tag and the start of its digest."""
    name, at, digest = image.partition("@")
    folder, slash, last = name.rpartition("/")
    last, colon, tag = last.partition(":")
    return folder + slash + last, colon + tag + at + digest.rpartition(":")[2][:12]


def _joined(phrases: list[str]) -> str:
    kept: list[str] = []
    for phrase in phrases:
        if kept and len("; ".join([*kept, phrase])) > LONGEST:
            return "; ".join(shortened(kept, len(kept), unlisted=len(phrases) - len(kept)))
        kept.append(phrase if len(phrase) <= LONGEST else phrase[:LONGEST] + "...")
    return "; ".join(kept)
