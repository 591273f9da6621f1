# SPDX-License-Identifier: GPL-3.0-or-later
"""What is to be done about one of the objects around the Services: a ConfigMap, a Secret, a Trigger..."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, field

from .._bundle import clean, deployed_by
from .._kinds import handler_of
from .._model import names
from .._model.changes import Change, changes, digest, is_within
from .._model.objects import Key, Object, content, key_of, our_json, without_content
from .._model.outcome import Outcome
from . import field_managers, metadata, ownership, provenance
from .conflict import Conflict, Immutable, overwritten, refuse_changed, taken_from
from .settings import OnTargetChanged, Settings

HIDDEN = "(hidden)"


@dataclass(frozen=True)
class ObjectPlan:
    key: Key
    # As the backup has it, and as we write it.
    wanted: Object
    manifest: Object
    found: Object | None = None
    changes: list[Change] = field(default_factory=list)
    # Its content is right, and only the record of its origin and of what deploys it is not.
    only_record: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome:
        if self.found is None:
            return Outcome.CREATED
        return Outcome.UPDATED if self.changes or self.only_record else Outcome.UNCHANGED


def plan_object(wanted: Object, found: Object | None, settings: Settings) -> ObjectPlan:
    key, handler = key_of(wanted), handler_of(key_of(wanted))
    manifest = provenance.signed(clean.unversioned(wanted), found, settings.origin, provenance.object_facts(wanted))
    if found is None:
        return ObjectPlan(key, wanted, manifest)
    if found["metadata"].get("deletionTimestamp"):
        raise Conflict(f"{key} is being deleted at the target", "Run again once it is gone")
    of_content, is_ours = differences(wanted, found), provenance.was_imported(found)
    differing = of_content + (metadata.differences(found, manifest) if of_content or is_ours else [])
    other_origin = provenance.other_origin(found, settings.origin)
    was_changed = provenance.object_was_changed(found)
    if not differing:
        # The shipped roles may create an optional kind, but not patch it.
        may_mend = not (handler.optional or other_origin)
        mends = may_mend and provenance.is_record_out_of_date(found, manifest, wanted, was_changed)
        return ObjectPlan(key, wanted, manifest, found, only_record=mends)
    warnings = [f"{key} {taken_from(other_origin)}"] if other_origin else []
    if was_changed:
        default = OnTargetChanged.KEEP if handler.holds_secrets else OnTargetChanged.OVERWRITE
        refuse_changed(str(key), settings.on_target_changed or default)
        warnings.append(overwritten(str(key)))
    if of_content:
        _refuse_conflicts(found, of_content, may_replace=is_ours or settings.overwrite)
        _refuse_immutable(found, of_content)
    return ObjectPlan(key, wanted, manifest, found, differing, warnings=warnings)


def _refuse_immutable(found: Object, differing: list[Change]) -> None:
    key = key_of(found)
    changes_type = handler_of(key).holds_secrets and any(change.field == "type" for change in differing)
    if found.get("immutable") or changes_type:
        command = shlex.join(["kubectl", "delete", key.kind.lower(), key.name, "--namespace", key.namespace])
        raise Immutable(
            f"{key} has other content at the target, where {'its type' if changes_type else 'it'} is immutable",
            f"Delete it there with `{command}` and run again; running pods keep what they have read",
        )


def _refuse_conflicts(found: Object, differing: list[Change], may_replace: bool) -> None:
    key = key_of(found)
    if manager := ownership.manager(found):
        raise Conflict(
            f"{key} has other content at the target, where {manager} manages it", 'Set on_conflict to "skip"'
        )
    if reason := handler_of(key).never_replaced(found):
        raise Conflict(f"{key} {reason}", "Remove it")
    if not may_replace and not handler_of(key).is_placeholder(clean.manifest(found)):
        fields = ", ".join(change.field for change in differing[:3])
        raise Conflict(
            f"{key} exists on the target with other content ({fields})",
            'Set overwrite to true to replace it, or on_conflict to "skip" to keep the target\'s',
        )


def differences(wanted: Object, found: Object) -> list[Change]:
    """How the content of found would change. Of a Secret, only the keys are shown."""
    handler = handler_of(key_of(wanted))
    has = handler.comparable(clean.manifest(found))
    if "spec" in wanted:
        recorded = our_json(found, names.APPLIED, dict).get("spec")
        if recorded in (None, digest(wanted["spec"])) and _has_only_defaults_more(wanted, has, found):
            return []
    differing = list(changes(has, handler.comparable(clean.manifest(updated(found, wanted))), ""))
    return [_hidden(change) for change in differing] if handler.holds_secrets else differing


def _has_only_defaults_more(wanted: Object, has: Object, found: Object) -> bool:
    if not is_within(content(wanted), has):
        return False
    if provenance.was_imported(found):
        return not field_managers.edits(found)
    # The API server's own defaults do have a manager, and only a copy from a cluster has them too.
    if not (deployed_by.recorded(wanted) or key_of(wanted).group.endswith(".knative.dev")):
        return True
    edits = field_managers.edits(found)
    return not any(field_managers.added_by_others(content(wanted), has, entry["fieldsV1"]) for entry in edits)


def _hidden(change: Change) -> Change:
    return Change(change.field, None if change.old is None else HIDDEN, None if change.new is None else HIDDEN)


def updated(found: Object, wanted: Object) -> Object:
    """found with the content of wanted."""
    return without_content(found) | handler_of(key_of(wanted)).updated(found, wanted)
