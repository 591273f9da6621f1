# SPDX-License-Identifier: GPL-3.0-or-later
"""The Services that own an object. Their UIDs hold in one cluster only, so a backup has their names."""

from __future__ import annotations

import json

from .._core import names
from .._core.objects import Object, our_json
from .conventions import is_knative_service
from .pods import maps_in
from .renaming import Renaming

# A JSON list of owner references, each with only its name and its flags.
OWNERS = names.OURS + "owners"
_KEPT = ("name", "controller", "blockOwnerDeletion")


def noted(obj: Object) -> list[Object]:
    return [entry for entry in maps_in(our_json(obj, OWNERS, list)) if isinstance(entry.get("name"), str)]


def note(cleaned: Object, raw: Object) -> None:
    refs = [ref for ref in raw["metadata"].get("ownerReferences") or [] if is_knative_service(ref)]
    _write(cleaned, [{field: ref[field] for field in _KEPT if ref.get(field)} for ref in refs] or noted(raw))


def move(obj: Object, namespace: str, renaming: Renaming) -> None:
    _write(obj, [entry | {"name": renaming.name(namespace, entry["name"])} for entry in noted(obj)])


def _write(obj: Object, entries: list[Object]) -> None:
    if entries:
        obj["metadata"].setdefault("annotations", {})[OWNERS] = json.dumps(entries, sort_keys=True)
