# SPDX-License-Identifier: GPL-3.0-or-later
"""What a kind may ask of the maps. Each method takes the source's names and gives the target's."""

from __future__ import annotations

from typing import Protocol

from .._core.objects import Key


class Renaming(Protocol):
    def namespace(self, old: str) -> str: ...

    def name(self, namespace: str, old: str) -> str:
        """Of a Service, a Configuration or a Route."""

    def host(self, namespace: str, old: str) -> str:
        """The first label of a cluster-local host: a Service's name, with or without a tag."""

    def revision(self, namespace: str, old: str, presumed_owner: str = "") -> str: ...

    def domain(self, old: str) -> str: ...

    def key(self, key: Key) -> Key: ...
