# SPDX-License-Identifier: GPL-3.0-or-later
"""Everything in some namespaces of the target, ours or not: what could be deleted, and who might still need it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...._backup import clean
from ...._core import names
from ...._core.bundle import Workload
from ...._core.objects import SERVING_GROUP, Key, Object, controller, key_of, label, uid
from ...._core.parts import ServiceParts
from ...._kinds.api import Kind
from ...._references.graph import Graph


@dataclass(frozen=True)
class Inventory:
    # Each Service, and each Configuration that has no Service of its name.
    services: Mapping[Key, ServiceParts] = field(default_factory=dict)
    # Those too, and all else. Of a Secret that no import made, only the metadata is here.
    objects: Mapping[Key, Object] = field(default_factory=dict)
    # By group and kind.
    kinds: Mapping[tuple[str, str], Kind] = field(default_factory=dict)
    # Each kind that we may not list, with the namespace.
    unreadable: frozenset[tuple[Kind, str]] = frozenset()

    @cached_property
    def workloads(self) -> dict[Key, Workload]:
        return {key: clean.as_workload(self.objects[key], parts) for key, parts in self.services.items()}

    @cached_property
    def around(self) -> dict[Key, Object]:
        """Returns the objects that people or imports made, and that are no part of a Service."""
        return {key: obj for key, obj in self.objects.items() if not (self._is_part(key) or _is_knatives(obj))}

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.around.values(), self.workloads.values())

    def _is_part(self, key: Key) -> bool:
        if key.group != SERVING_GROUP:
            return False
        has_service = key._replace(kind="Service") in self.services
        return key.kind in ("Service", "Configuration", "Revision") or (key.kind == "Route" and has_service)

    @cached_property
    def _owned(self) -> dict[str, list[Key]]:
        """Maps the UID of each owner to the objects that it owns."""
        found = defaultdict(list)
        for key, obj in self.objects.items():
            for owner in _owner_uids(obj):
                found[owner].append(key)
        return found

    @cached_property
    def abandoned(self) -> set[Key]:
        """Returns the parts of deleted Services that Kubernetes' garbage collector has yet to remove."""
        present = set(map(uid, self.objects.values()))
        return {
            key
            for key, obj in self.objects.items()
            if key.group == SERVING_GROUP and _is_knatives(obj) and present.isdisjoint(_owner_uids(obj))
        }

    def with_dependents(self, keys: Collection[Key]) -> set[Key]:
        """Returns these objects, and all that the garbage collector deletes once they are gone."""
        # Another run may have deleted one of them since it was planned.
        found = self.objects.keys() & keys
        queue, gone = list(found), {uid(self.objects[key]) for key in found}
        while queue:
            for key in self._owned.get(uid(self.objects[queue.pop()]), []):
                if key not in found and gone.issuperset(_owner_uids(self.objects[key])):
                    found.add(key)
                    gone.add(uid(self.objects[key]))
                    queue.append(key)
        return found

    def may_list(self, kind: Kind, namespace: str) -> bool:
        return (self.kinds.get((kind.group, kind.name), kind), namespace) not in self.unreadable

    def owned_by(self, key: Key) -> list[Key]:
        """Returns all that an object owns, directly or through others, even what has a further owner."""
        found = [key]
        for owner in found:
            found += [other for other in self._owned.get(uid(self.objects[owner]), []) if other not in found]
        return found[1:]


def _owner_uids(obj: Object) -> list[str]:
    return [str(ref.get("uid")) for ref in obj["metadata"].get("ownerReferences") or []]


def _is_knatives(obj: Object) -> bool:
    """Says whether one of Knative's controllers made the object, as it does a Revision's Deployment."""
    if label(obj, names.REVISION):
        return True
    owner = controller(obj) or {}
    group = str(owner.get("apiVersion")).rpartition("/")[0]
    # People name a Service as the controller of their own objects. Knative gives it only its own kinds.
    if (group, owner.get("kind")) == (SERVING_GROUP, "Service"):
        return key_of(obj).group == SERVING_GROUP and obj["kind"] in ("Configuration", "Route")
    return group.endswith("knative.dev")
