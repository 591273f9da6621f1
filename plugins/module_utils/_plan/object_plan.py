# SPDX-License-Identifier: GPL-3.0-or-later
"""What is to be done about one of the objects around the Services: a ConfigMap, a Secret, a Trigger..."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._bundle import clean
from .._kinds import handler_of
from .._model import names
from .._model.changes import Change, changes, digest, is_within
from .._model.objects import Key, Object, annotation, content, key_of, our_json
from .._model.outcome import Outcome
from . import metadata, ownership
from .conflict import Conflict
from .settings import Settings

HIDDEN = "(hidden)"


@dataclass(frozen=True)
class ObjectPlan:
    key: Key
    # As the backup has it, and as we write it.
    wanted: Object
    manifest: Object
    found: Object | None = None
    changes: list[Change] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome:
        if self.found is None:
            return Outcome.CREATED
        return Outcome.UPDATED if self.changes else Outcome.UNCHANGED


def plan_object(wanted: Object, found: Object | None, settings: Settings) -> ObjectPlan:
    key = key_of(wanted)
    # A spec gains defaults, so only this digest tells that the source has dropped a field. Secrets have no spec.
    facts = {"spec": digest(wanted["spec"])} if "spec" in wanted else {}
    manifest = metadata.signed(clean.unversioned(wanted), **facts)
    if found is None:
        return ObjectPlan(key, wanted, manifest)
    if found["metadata"].get("deletionTimestamp"):
        raise Conflict(f"{key} is being deleted at the target", "Run again once it is gone")
    differing, is_ours = differences(wanted, found), bool(annotation(found, names.APPLIED))
    if differing:
        _refuse_conflicts(found, differing, may_replace=is_ours or settings.overwrite)
    if differing or is_ours:
        differing += metadata.differences(found, manifest)
    return ObjectPlan(key, wanted, manifest, found, differing)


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
        if recorded in (None, digest(wanted["spec"])) and is_within(content(wanted), has):
            return []
    differing = list(changes(has, handler.comparable(clean.manifest(updated(found, wanted))), ""))
    return [_hidden(change) for change in differing] if handler.holds_secrets else differing


def _hidden(change: Change) -> Change:
    return Change(change.field, None if change.old is None else HIDDEN, None if change.new is None else HIDDEN)


def updated(found: Object, wanted: Object) -> Object:
    """found with the content of wanted."""
    frame = {name: value for name, value in found.items() if name not in content(found)}
    return frame | handler_of(key_of(wanted)).updated(found, wanted)
