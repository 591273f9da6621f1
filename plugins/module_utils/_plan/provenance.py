# SPDX-License-Identifier: GPL-3.0-or-later
"""The third state, beside the source's and the target's: what an import last wrote, and for which origin.

It tells "the source has moved on" from "somebody has changed the target".
"""

from __future__ import annotations

from .._bundle import clean, deployed_by
from .._kinds import handler_of
from .._model import names
from .._model.bundle import Workload
from .._model.changes import digest
from .._model.objects import Object, annotation, dig, key_of, label, our_json, template_of
from .._model.parts import ServiceParts
from .._model.traffic import resolve
from . import field_managers, invariant, metadata, ownership


def was_imported(obj: Object | None) -> bool:
    return bool(annotation(obj, names.APPLIED))


def is_of_origin(obj: Object, origin: str) -> bool:
    """Whether an import of this origin made it. A copy that somebody made of such an object has the label too."""
    is_no_copy = our_json(obj, names.APPLIED, dict).get("as") == _title(obj)
    return is_no_copy and label(obj, names.ORIGIN) == origin


def _title(obj: Object) -> str:
    key = key_of(obj)
    return f"{key.namespace}/{key.name}"


def signed(manifest: Object, found: Object | None, origin: str, facts: Object) -> Object:
    """The backup's manifest as we write it over found, with the record of this import."""
    applied = deployed_by.last_applied(manifest, handler_of(key_of(manifest)).holds_secrets)
    facts = facts | {"as": _title(manifest)}
    if record := deployed_by.recorded(manifest):
        facts = facts | {"deployedBy": digest(record)}
    manifest = deployed_by.without_record(manifest)
    manifest = metadata.with_entries(manifest, "annotations", {names.LAST_APPLIED: applied} if applied else {})
    facts["metadata"] = digest([metadata.authored(metadata.entries(manifest, part)) for part in metadata.SECTIONS])
    # What was there before any import is not ours to delete, however often one has updated it.
    if _is_made_by_import(found):
        return metadata.signed(metadata.with_entries(manifest, "labels", {names.ORIGIN: origin}), facts)
    return metadata.signed(manifest, facts | {"adopted": True})


def _is_made_by_import(found: Object | None) -> bool:
    if found is None:
        return True
    # The first release recorded neither of these facts, and a parked Configuration has only the label so far.
    facts = our_json(found, names.APPLIED, dict)
    if facts.get("adopted") or facts.get("as", _title(found)) != _title(found):
        return False
    return was_imported(found) or bool(label(found, names.ORIGIN))


def is_record_out_of_date(found: Object, signed_manifest: Object, backed_up: Object, was_changed: bool) -> bool:
    """Whether an object that an import wrote, and whose content is right, needs a write for its record alone."""
    if not was_imported(found) or ownership.manager(found):
        return False
    has, wanted = (our_json(obj, names.APPLIED, dict) for obj in (found, signed_manifest))
    # A file that does not say what deployed the object is no reason to forget that.
    unknown = () if "deployedBy" in wanted else ("deployedBy", "annotations")
    if any(has.get(fact) != wanted.get(fact) for fact in {*has, *wanted} if fact not in unknown):
        return True
    return was_changed or field_managers.is_not_handed_over(found, backed_up)


def other_origin(found: Object | None, origin: str) -> str | None:
    made_by = label(found, names.ORIGIN)
    return made_by if made_by and made_by != origin else None


def workload_facts(workload: Workload) -> Object:
    return {"revision": workload.latest_created, "traffic": digest(resolve(workload.targets, ""))}


def workload_was_changed(parts: ServiceParts, kind: str) -> bool:
    """Whether somebody has deployed to it, or changed its traffic or our labels, since an import wrote it."""
    found = parts.of_kind(kind)
    if found is None or not was_imported(found):
        return False
    facts, pod = our_json(found, names.APPLIED, dict), template_of(found).get("spec") or {}
    traffic = digest(resolve(dig(found, "spec", "traffic") or [], ""))
    if facts.get("traffic", traffic) != traffic or _metadata_was_changed(found):
        return True
    # The first release noted no Revision, a hold has yet to reach it, and a SinkBinding makes Revisions of its own.
    if "revision" not in facts or parts.is_held or clean.without_sink(pod) != pod:
        return bool(field_managers.edits(found))
    # Where Knative has yet to make the Revision, a first deploy is the import's own.
    current = invariant.template_revision(parts)
    return bool(current != facts["revision"]) if current else bool(field_managers.edits(found))


def _metadata_was_changed(found: Object) -> bool:
    facts = our_json(found, names.APPLIED, dict)
    ours = []
    for section in metadata.SECTIONS:
        keys = metadata.applied_keys(found, section)
        ours.append({k: value for k, value in metadata.authored(metadata.entries(found, section)).items() if k in keys})
    return bool(facts.get("metadata", digest(ours)) != digest(ours))


def object_facts(wanted: Object) -> Object:
    if "spec" not in wanted:
        return {"data": _digest_of_data(wanted)} if wanted["apiVersion"] == "v1" else {}
    # A spec gains defaults, so only its digest tells that the source has dropped a field.
    spec = wanted["spec"]
    return {"spec": digest(spec), "fields": sorted(field for field in spec if spec[field])}


def _digest_of_data(obj: Object) -> str:
    """Of a Secret only the keys count: a digest of a weak value would give it away."""
    data = [obj.get(field) or {} for field in ("data", "binaryData")]
    return digest([sorted(values) for values in data] if handler_of(key_of(obj)).holds_secrets else data)


def object_was_changed(found: Object) -> bool:
    """Whether somebody has changed its content, or our labels, since an import wrote it."""
    if not was_imported(found):
        return False
    facts = our_json(found, names.APPLIED, dict)
    if _metadata_was_changed(found) or ("data" in facts and facts["data"] != _digest_of_data(found)):
        return True
    if found.get("data") and "data" in facts and not handler_of(key_of(found)).holds_secrets:
        return False
    fields = facts["fields"] if isinstance(facts.get("fields"), list) else []
    # Taking a field away leaves no trace in the managed fields.
    if any(dig(found, "spec", str(field)) is None for field in fields):
        return True
    # Without managed fields there is no telling, and a doubt must not cost anybody's edit.
    return bool(field_managers.edits(found)) or not field_managers.entries(found)
