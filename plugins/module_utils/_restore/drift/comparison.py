# SPDX-License-Identifier: GPL-3.0-or-later
"""The one answer to "does the target differ, and who changed it?", for import, verify and prune.

It has three states. Wanted against live says what an import would change. Live against last written, which record.py
keeps on the object, tells "somebody has changed the target" from "the source has moved on".
"""

from __future__ import annotations

from typing import NamedTuple

from ..._backup import clean, deployed_by
from ..._core import names
from ..._core.bundle import Workload
from ..._core.changes import Change, digest, is_within
from ..._core.objects import Object, content, dig, key_of, our_json, template_of, without_content
from ..._core.parts import ServiceParts
from ..._core.traffic import resolve, split
from ..._kinds import handler_of
from ..._kinds.content import content_changes
from ..._kinds.sink_binding import without_sink
from . import field_managers, metadata, record


class Drift(NamedTuple):
    """Each Change leads from the live object to the wanted one."""

    of_content: list[Change]
    of_metadata: list[Change]
    was_changed: bool

    @property
    def changes(self) -> list[Change]:
        return [*self.of_content, *self.of_metadata]


def of_object(wanted: Object, live: Object) -> Drift:
    of_content = _of_content(wanted, live)
    # An object that is the target's own, and has the right content, keeps its own labels.
    is_written = of_content or record.was_imported(live)
    return Drift(of_content, metadata.differences(live, wanted) if is_written else [], was_changed(live))


def of_workload(workload: Workload, manifest: Object, live: Object) -> list[Change]:
    """Its metadata and its traffic. Comparing its template takes dry runs, which services/plan/compare.py has."""
    found = metadata.differences(live, manifest)
    if traffic_differs(workload, live):
        splits = [resolve(targets, "the latest") for targets in (dig(live, "spec", "traffic") or [], workload.targets)]
        found.append(Change("spec.traffic", *map(split, splits)))
    return found


def traffic_differs(workload: Workload, existing: Object) -> bool:
    return resolve(dig(existing, "spec", "traffic") or [], "") != resolve(workload.targets, "")


def was_changed(live: Object | None, parts: ServiceParts | None = None) -> bool:
    """Whether somebody has changed what an import wrote. For a workload, parts has its Revisions."""
    if live is None or not record.was_imported(live):
        return False
    written = our_json(live, names.APPLIED, dict)
    now = record.digests(live, {part: metadata.applied_keys(live, part) for part in metadata.SECTIONS})
    if any(written.get(part, value) != value for part, value in now.items()):
        return True
    verdict = _was_deployed_to(live, parts, written) if parts else _has_other_content(live, written)
    return bool(field_managers.edits(live)) if verdict is None else verdict


def _was_deployed_to(live: Object, parts: ServiceParts, written: Object) -> bool | None:
    """None where only the managed fields can tell."""
    pod = template_of(live).get("spec") or {}
    # The first release noted no Revision, a hold has yet to reach it, and a SinkBinding makes Revisions of its own.
    if "revision" not in written or parts.is_held or without_sink(pod) != pod or not parts.template_revision:
        return None
    return bool(parts.template_revision != written["revision"])


def _has_other_content(live: Object, written: Object) -> bool | None:
    """None where only the managed fields can tell."""
    if live.get("data") and "data" in written and not handler_of(key_of(live)).holds_secrets:
        return False
    fields = written["fields"] if isinstance(written.get("fields"), list) else []
    # Taking a field away leaves no trace in the managed fields.
    lacks_field = any(dig(live, "spec", str(field)) is None for field in fields)
    # Without managed fields there is no telling, and a doubt must not cost anybody's edit.
    return True if lacks_field or not field_managers.entries(live) else None


def _of_content(wanted: Object, live: Object) -> list[Change]:
    has = clean.manifest(live)
    if "spec" in wanted:
        recorded = our_json(live, names.APPLIED, dict).get("spec")
        comparable = handler_of(key_of(wanted)).comparable(has)
        if recorded in (None, digest(wanted["spec"])) and _has_only_defaults_more(wanted, comparable, live):
            return []
    return content_changes(has, clean.manifest(updated(live, wanted)))


def _has_only_defaults_more(wanted: Object, has: Object, live: Object) -> bool:
    if not is_within(content(wanted), has):
        return False
    if record.was_imported(live):
        return not field_managers.edits(live)
    # The API server's own defaults do have a manager, and only a copy from a cluster has them too.
    if not (deployed_by.recorded(wanted) or key_of(wanted).group.endswith(".knative.dev")):
        return True
    edits = field_managers.edits(live)
    return not any(field_managers.added_by_others(content(wanted), has, entry["fieldsV1"]) for entry in edits)


def updated(live: Object, wanted: Object) -> Object:
    """live with the content of wanted."""
    return without_content(live) | handler_of(key_of(wanted)).updated(live, wanted)
