# SPDX-License-Identifier: GPL-3.0-or-later
"""Decide what to do about the objects around the Services: ConfigMaps, Secrets, DomainMappings, Triggers..."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._bundle import clean
from .._model import names
from .._model.changes import Change, digest, is_within
from .._model.changes import changes as field_changes
from .._model.objects import Key, Object, annotation, dig, key_of, our_json
from . import metadata, ownership
from .ownership import Conflict
from .settings import Settings

_NOT_CONTENT = ("apiVersion", "kind", "metadata", "status", "version")
_SECRET_LISTS = ("secrets", "imagePullSecrets")
HIDDEN = "(hidden)"


@dataclass
class ObjectPlan:
    key: Key
    # As we write it.
    manifest: Object
    found: Object | None = None
    changes: list[Change] = field(default_factory=list)

    @property
    def outcome(self) -> str:
        return "created" if self.found is None else "updated" if self.changes else "unchanged"


def content(obj: Object) -> Object:
    return {key: value for key, value in obj.items() if key not in _NOT_CONTENT}


def plan_object(wanted: Object, found: Object | None, settings: Settings) -> ObjectPlan:
    key = key_of(wanted)
    # A spec gains defaults, so only this digest tells that the source has dropped a field. Secrets have no spec.
    facts = {"spec": digest(wanted["spec"])} if "spec" in wanted else {}
    manifest = metadata.signed(clean.unversioned(wanted), **facts)
    if found is None:
        return ObjectPlan(key, manifest)
    if found["metadata"].get("deletionTimestamp"):
        raise Conflict(f"{key} is being deleted at the target. Run again once it is gone.")
    changes, is_ours = differences(wanted, found), bool(annotation(found, names.APPLIED))
    if changes and (manager := ownership.manager(found)):
        raise Conflict(f'{key} has other content at the target, where {manager} manages it. Set on_conflict to "skip".')
    if changes and key.kind == "ClusterDomainClaim":
        raise Conflict(
            f"{key} gives the domain to namespace {dig(found, 'spec', 'namespace')} at the target. Remove it."
        )
    if changes and not (is_ours or settings.overwrite or _is_untouched_account(found)):
        raise Conflict(
            f"{key} exists on the target with other content ({', '.join(change.field for change in changes[:3])}). "
            'Set overwrite to true to replace it, or on_conflict to "skip" to keep the target\'s.'
        )
    if changes or is_ours:
        changes += metadata.differences(found, manifest)
    return ObjectPlan(key, manifest, found, changes)


def differences(wanted: Object, found: Object) -> list[Change]:
    has, should = content(clean.manifest(found)), content(wanted)
    if "spec" in should:
        recorded = our_json(found, names.APPLIED, dict).get("spec")
        if recorded in (None, digest(should["spec"])) and is_within(should, has):
            return []
        if wanted["kind"] == "PersistentVolumeClaim":
            should = content(updated(found, wanted))
            has = content(found)
    elif wanted["kind"] == "ServiceAccount":
        should = content(clean.manifest(updated(found, wanted)))
    elif wanted["kind"] == "Secret":
        should = {"type": "Opaque", **should}
        # Only the keys may be shown.
        changes = field_changes(has, should, "")
        return [
            Change(what, old if old is None else HIDDEN, new if new is None else HIDDEN)
            for what, old, new in changes
            if _counts(what, old, new)
        ]
    return [change for change in field_changes(has, should, "") if _counts(*change)]


def _counts(what: str, old: object, new: object) -> bool:
    """The server drops an empty map; an empty value under a key is content."""
    return bool(old or new) or what not in ("data", "binaryData", "immutable")


def updated(found: Object, wanted: Object) -> Object:
    """found with wanted's content, and with what the target's own controllers have put in."""
    result = {name: value for name, value in found.items() if name in _NOT_CONTENT} | content(wanted)
    if wanted["kind"] == "ServiceAccount":
        for name in _SECRET_LISTS:
            present = found.get(name) or []
            if both := [*present, *(entry for entry in wanted.get(name) or [] if entry not in present)]:
                result[name] = both
    elif wanted["kind"] == "PersistentVolumeClaim":
        result["spec"] = found["spec"] | wanted["spec"]
    elif subscribers := dig(found, "spec", "subscribers"):
        result["spec"] = (wanted.get("spec") or {}) | {"subscribers": subscribers}
    return result


def _is_untouched_account(found: Object) -> bool:
    is_default = (found["kind"], found["metadata"]["name"]) == ("ServiceAccount", "default")
    return is_default and not content(clean.manifest(found))
