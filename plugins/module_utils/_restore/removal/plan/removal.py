# SPDX-License-Identifier: GPL-3.0-or-later
"""The part of a plan that deletes: for prune, for "state: absent" and for "on_conflict: replace"."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from ...._core import names
from ...._core.bundle import Workload
from ...._core.objects import Key, Object, key_of
from ...._core.parts import ServiceParts
from ...._kinds.api import Kind

# On an object whose deletion is decided, so that the next run knows it once its Service is gone.
PRUNING = names.OURS + "pruning"


@dataclass(frozen=True)
class DeletionCandidate:
    """An object that an import made and that a run may delete, as the target has it."""

    kind: Kind
    found: Object
    # Both are None unless it is a Service, or a Configuration that stands alone.
    parts: ServiceParts | None = None
    workload: Workload | None = None
    # What Kubernetes deletes along with it, but for what controllers made.
    dependents: Mapping[Key, Object] = field(default_factory=dict)

    @property
    def key(self) -> Key:
        return key_of(self.found)

    @property
    def title(self) -> str:
        return self.workload.title if self.workload else str(self.key)


class KeepReason(Enum):
    """Why something is not deleted."""

    IN_USE = "something that stays needs it"
    BY_HAND = "it is never deleted, or not with these options"
    CHANGED = "somebody changed it at the target"
    BLOCKED = "something else at the target is in the way"


@dataclass(frozen=True)
class KeptObject:
    candidate: DeletionCandidate
    reason: KeepReason
    # Both texts are as in KnopsError, without the object's name.
    cause: str
    way_out: str = ""


@dataclass(frozen=True)
class RemovalPlan:
    deletions: Mapping[Key, DeletionCandidate] = field(default_factory=dict)
    # For each deletion, the others that use it and so go first.
    after: Mapping[Key, list[Key]] = field(default_factory=dict)
    # The deletions that the selection covers only through a Service. They get the annotation PRUNING first.
    marked: frozenset[Key] = frozenset()
    kept: Mapping[Key, KeptObject] = field(default_factory=dict)
    # Where users of the deletions were looked for.
    namespaces: frozenset[str] = frozenset()
    # A sentence for each thing that stays and still calls, or sends to, a Service that goes.
    missed: tuple[str, ...] = ()
    # The further resources that might have used a deletion, and that we may not list.
    not_listed: tuple[str, ...] = ()
    # What has this origin and is not at the source, but came from another cluster.
    of_other_cluster: tuple[Key, ...] = ()
