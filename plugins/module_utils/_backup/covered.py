# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether the read of the source looked for an object that the target has. Only then is that known to be gone."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from .._core.bundle import Coverage
from .._core.errors import KnopsError
from .._core.objects import Key, Object, key_of
from .._kinds import handler_of, include_word, kind_names
from .._kinds.route import ALWAYS
from .selection import Selection
from .sources import is_of_another_cluster, originals_of
from .transform.moves import Moves


@dataclass(frozen=True)
class Covered:
    """Each key is one at the target. In doubt the answer is no."""

    # What the read of the cluster looked for.
    coverage: Coverage
    # That, as a selection, and this run's own where it reads a file.
    selections: tuple[Selection, ...]
    moves: Moves
    # The namespaces that the read found something in.
    seen: frozenset[str]
    # NAMESPACE/NAME of the Services that the source has and this run does not restore.
    left_out: frozenset[str]
    is_patched: bool

    @classmethod
    def of(
        cls,
        coverage: Coverage,
        narrowing: Selection | None,
        moves: Moves,
        seen: Collection[str],
        left_out: Collection[str],
        is_patched: bool,
    ) -> Covered:
        options = ("namespaces", "names", "exclude", "label_selectors", "query", "include")
        recorded = Selection.from_params({option: getattr(coverage, option) for option in options})
        selections = (recorded, narrowing) if narrowing else (recorded,)
        return cls(coverage, selections, moves, frozenset(seen), frozenset({*coverage.left_out, *left_out}), is_patched)

    def workload(self, key: Key, manifest: Object) -> bool:
        """For a Service, a Configuration or a Route."""
        if self.is_patched and any(selection.labels or selection.query for selection in self.selections):
            # A patch may have changed the very field that selects.
            return False
        places = [(old, name) for old in self.source_namespaces(key.namespace) for name in self._names(old, key.name)]
        if originals := originals_of(manifest):
            places = [place for place in places if place in originals]
        if any(f"{namespace}/{name}" in self.left_out for namespace, name in places):
            return False
        copies = [manifest | {"metadata": manifest["metadata"] | {"namespace": n, "name": name}} for n, name in places]
        try:
            return any(all(selection.covers_object(copy) for selection in self.selections) for copy in copies)
        except KnopsError:
            return False

    def may_have_brought(self, found: Object) -> bool:
        """False where the record on the object shows that it came from another cluster, or another namespace."""
        namespaces = {namespace for namespace, _name in originals_of(found)}
        is_selected = namespaces <= set(self.source_namespaces(key_of(found).namespace))
        return is_selected and not is_of_another_cluster(found, self.coverage)

    def kind(self, key: Key, manifest: Object) -> bool:
        """Whether such an object would have been taken, had it belonged with a selected Service."""
        if not handler_of(key).namespaced or not self.source_namespaces(key.namespace):
            return False
        if self._is_further_kind(key):
            return True
        word = include_word(manifest)
        return word == ALWAYS or all(word and (s.include is None or word in s.include) for s in self.selections)

    def object(self, key: Key, manifest: Object) -> bool:
        """Whether it would have been taken, whichever Service of its namespace it belonged with."""
        if not self.kind(key, manifest):
            return False
        namespaces = self.source_namespaces(key.namespace)
        is_narrowed = any(s.names or s.exclude or s.labels or s.query for s in self.selections)
        if not is_narrowed and not any(title.partition("/")[0] in namespaces for title in self.left_out):
            return self._were_read(namespaces) or not self._is_further_kind(key)
        return False

    def _is_further_kind(self, key: Key) -> bool:
        if kind_names.name_of(key.group, key.kind) not in self.coverage.include_kinds:
            return False
        return all(s.names_kind(key) or (s.include is None and not s.include_kinds) for s in self.selections[1:])

    def _were_read(self, namespaces: list[str]) -> bool:
        """Across all namespaces, include_kinds reads only those with a Service."""
        return bool(self.coverage.namespaces) or self.seen.issuperset(namespaces)

    def target_namespaces(self) -> list[str]:
        """Where the selected namespaces go. None are named where the selection has all of them."""
        named = {old for selection in self.selections for old in selection.namespaces}
        return sorted({new for old in named if old in self.source_namespaces(new := self.moved(old))})

    def moved(self, old: str) -> str:
        entries = self.moves.namespaces.entries
        return entries.get(old) or entries.get("*") or old

    def source_namespaces(self, new: str) -> list[str]:
        """The selected namespaces of the source that the maps send to this one."""
        entries = self.moves.namespaces.entries
        candidates = {new, *entries, *self.seen, *self.coverage.namespaces} - {"*"}
        return sorted(
            old
            for old in candidates
            if self.moved(old) == new
            and all(not selection.namespaces or old in selection.namespaces for selection in self.selections)
        )

    def _names(self, namespace: str, new: str) -> list[str]:
        entries = self.moves.names.entries
        candidates = {new, *(old.rpartition("/")[2] for old in entries)}
        return sorted(
            old for old in candidates if (entries.get(f"{namespace}/{old}") or entries.get(old) or old) == new
        )
