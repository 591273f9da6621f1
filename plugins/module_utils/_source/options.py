# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that say what to read from a cluster."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._backup.selection import DEFAULT_INCLUDES, Selection, is_glob
from .._core.errors import KnopsError
from .._core.objects import Object


@dataclass(frozen=True)
class ExportOptions:
    selection: Selection
    all_namespaces: bool = False
    all_revisions: bool = False
    # The selection's own texts, for a backup's coverage.
    label_selectors: tuple[str, ...] = ()
    query: str | None = None
    # No option. A shift and a switch copy nothing, and must not wait for a list of every kind.
    takes_account: bool = True

    @classmethod
    def from_params(cls, params: Object) -> ExportOptions:
        selection = Selection.from_params(params)
        if params.get("all_namespaces") and selection.namespaces:
            raise KnopsError("all_namespaces and namespaces contradict each other", "give one of them")
        return cls(
            selection,
            all_namespaces=bool(params.get("all_namespaces")),
            all_revisions=params.get("revisions") == "all",
            label_selectors=tuple(text for text in params.get("label_selectors") or [] if text.strip()),
            query=params.get("query") or None,
            takes_account=params.get("takes_account", True),
        )

    @property
    def include(self) -> frozenset[str]:
        return frozenset(DEFAULT_INCLUDES) if self.selection.include is None else self.selection.include

    @property
    def takes_secrets(self) -> bool:
        return "secrets" in self.include | self.selection.words_of_kinds

    def with_namespaces(self, default: str) -> ExportOptions:
        """Where none are given, those that the names give; a plain name stands in the default one."""
        if self.all_namespaces or self.selection.namespaces:
            return self
        given = [name.rpartition("/")[0] for name in self.selection.names] or [""]
        if glob := next(filter(is_glob, given), None):
            raise KnopsError(
                f"names: {glob}/ does not say which namespaces to read", "give namespaces or all_namespaces too"
            )
        namespaces = list(dict.fromkeys(namespace or default for namespace in given))
        # Naming another namespace must not widen what a plain name selects.
        names = [name if "/" in name or len(namespaces) == 1 else f"{default}/{name}" for name in self.selection.names]
        return replace(self, selection=replace(self.selection, namespaces=namespaces, names=names))
