# SPDX-License-Identifier: GPL-3.0-or-later
"""The one answer to "does the target differ, and who changed it?", for import, verify and prune.

It has three states. Wanted against live says what an import would change. Live against last written, which record.py
keeps on the object, tells "somebody has changed the target" from "the source has moved on".
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..._backup import clean, deployed_by, earlier_releases
from ..._core import names
from ..._core.bundle import Workload
from ..._core.changes import Change, digest, is_within
from ..._core.objects import Object, content, dig, key_of, our_json, template_of, without_content
from ..._core.parts import ServiceParts
from ..._core.traffic import resolve, split
from ..._kinds import handler_of
from ..._kinds.content import content_changes, hiding_annotations
from ..._kinds.pods import pod_specs, with_pods
from ..._kinds.service_account import is_default_account
from ..._kinds.sink_binding import names_a_sink, without_sink
from . import field_managers, metadata, record


class Drift(NamedTuple):
    """How a live object differs from the wanted one. Each Change leads from the live value to the wanted one."""

    of_content: list[Change]
    of_metadata: list[Change]
    was_changed: bool
    # An object that is the target's own and has the right content keeps its labels and annotations. These differ.
    left_alone: Sequence[Change] = ()

    @property
    def changes(self) -> list[Change]:
        return [*self.of_content, *self.of_metadata]


def of_object(wanted: Object, live: Object) -> Drift:
    of_content, of_metadata = _of_content(wanted, live), metadata.differences(live, wanted)
    # Every namespace gets this object by itself, so what it lacks of the source's is missing, and no choice.
    only_adds = is_default_account(key_of(live)) and all(change.old is None for change in of_metadata)
    of_metadata = hiding_annotations(key_of(live), of_metadata)
    if of_content or only_adds or record.was_imported(live):
        return Drift(of_content, of_metadata, was_changed(live))
    return Drift([], [], False, of_metadata)


def of_workload(workload: Workload, manifest: Object, live: Object) -> list[Change]:
    """Compares a workload's metadata and traffic. Its template takes dry runs: see services/plan/compare.py."""
    found = metadata.differences(live, manifest)
    if traffic_differs(workload, live):
        splits = [resolve(targets, "the latest") for targets in (dig(live, "spec", "traffic") or [], workload.targets)]
        found.append(Change("spec.traffic", *map(split, splits)))
    return found


def traffic_differs(workload: Workload, existing: Object) -> bool:
    return resolve(dig(existing, "spec", "traffic") or [], "") != resolve(workload.targets, "")


def was_changed(live: Object | None, parts: ServiceParts | None = None) -> bool:
    """Says whether somebody has changed what an import wrote. For a workload, parts has its Revisions."""
    if live is None or not record.was_imported(live):
        return False
    written = our_json(live, names.APPLIED, dict)
    now = record.digests(live, {part: metadata.applied_keys(live, part) for part in metadata.SECTIONS})
    if any(written.get(part, value) != value for part, value in now.items()):
        return True
    verdict = _was_deployed_to(live, parts, written) if parts else _has_other_content(live, written)
    return bool(field_managers.edits(live)) if verdict is None else verdict


def _was_deployed_to(live: Object, parts: ServiceParts, written: Object) -> bool | None:
    """Says whether the template's Revision is another than the import's. None where only managed fields can tell."""
    pod = template_of(live).get("spec") or {}
    if earlier_releases.lacks_revision(written):
        return None
    # A hold has yet to reach the Revision, and a SinkBinding makes Revisions of its own.
    if parts.is_held or without_sink(pod) != pod or not parts.template_revision:
        return None
    return bool(parts.template_revision != written["revision"])


def _has_other_content(live: Object, written: Object) -> bool | None:
    """Says whether an object's content differs from what the import wrote. None where only managed fields can tell."""
    if noted := field_managers.written_digest(live):
        if noted != record.content_digest(live):
            return True
        return _was_scaled(live)
    # The rest is for a Secret, and for what release 1.1 or an earlier one wrote.
    if live.get("data") and "data" in written and not handler_of(key_of(live)).holds_secrets:
        return False
    fields = written["fields"] if isinstance(written.get("fields"), list) else []
    # Taking a field away leaves no trace in the managed fields.
    lacks_field = any(dig(live, "spec", str(field)) is None for field in fields)
    # Without managed fields there is no telling, and a doubt must not cost anybody's edit.
    return True if lacks_field or not field_managers.entries(live) else None


def _was_scaled(live: Object) -> bool:
    return any(dig(entry, "fieldsV1", "f:spec", "f:replicas") is not None for entry in field_managers.edits(live))


def _of_content(wanted: Object, live: Object) -> list[Change]:
    has = clean.manifest(live)
    if not any(map(names_a_sink, pod_specs(wanted.get("spec")))):
        has = with_pods(has, without_sink)
    if "spec" in wanted:
        recorded = our_json(live, names.APPLIED, dict).get("spec")
        # Neither side has moved since the last import, so whatever differs is the work of the target's webhooks.
        is_as_written = recorded == digest(wanted["spec"]) and is_within(content(wanted) | {"spec": {}}, has)
        if is_as_written and field_managers.written_digest(live) and not was_changed(live):
            return []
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
    """Returns the live object with the content of the wanted one."""
    return without_content(live) | handler_of(key_of(wanted)).updated(live, wanted)
