# SPDX-License-Identifier: GPL-3.0-or-later
"""The part of a plan that deletes: for prune, for "state: absent" and for "on_conflict: replace"."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from .._cluster.kinds import Kind
from .._model import names
from .._model.bundle import Workload
from .._model.objects import Key, Object, key_of
from .._model.parts import ServiceParts

# On an object whose deletion is decided, so that the next run knows it once its Service is gone.
PRUNING = names.OURS + "pruning"


@dataclass(frozen=True)
class Made:
    """Something that an import made, as the target has it."""

    kind: Kind
    found: Object
    # Both are None unless it is a Service, or a Configuration that stands alone.
    parts: ServiceParts | None = None
    workload: Workload | None = None

    @property
    def key(self) -> Key:
        return key_of(self.found)

    @property
    def title(self) -> str:
        return self.workload.title if self.workload else str(self.key)


class Reason(Enum):
    """Why something is not deleted."""

    IN_USE = "something that stays needs it"
    BY_HAND = "it is never deleted, or not with these options"
    CHANGED = "somebody changed it at the target"
    BLOCKED = "something else at the target is in the way"


@dataclass(frozen=True)
class Spared:
    made: Made
    reason: Reason
    # Both texts are as in KnopsError, without the object's name.
    cause: str
    way_out: str = ""


@dataclass(frozen=True)
class Removal:
    deletions: Mapping[Key, Made] = field(default_factory=dict)
    # For each deletion, the others that use it and so go first.
    after: Mapping[Key, list[Key]] = field(default_factory=dict)
    # The deletions that the selection covers only through a Service. They get the annotation PRUNING first.
    marked: frozenset[Key] = frozenset()
    spared: Mapping[Key, Spared] = field(default_factory=dict)
    # The Services that are deleted just before they are restored.
    replaced: Mapping[Key, Made] = field(default_factory=dict)
    # Where users of the deletions were looked for.
    namespaces: frozenset[str] = frozenset()
    # A sentence for each thing that stays and still calls, or sends to, a Service that goes.
    missed: tuple[str, ...] = ()

    @property
    def deleted_services(self) -> list[Made]:
        return [made for made in (*self.deletions.values(), *self.replaced.values()) if made.workload]
