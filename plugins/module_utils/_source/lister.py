# SPDX-License-Identifier: GPL-3.0-or-later
"""Lists at the source, and a note of each that could not be made."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from typing import TypeVar

from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._core.objects import Object
from .._kinds.api import Kind

_Value = TypeVar("_Value")


class Need(Enum):
    """What it means if a list is forbidden. An API that is out of order is a warning, unless the list is essential."""

    ESSENTIAL = "an error, and so is any other failure"
    ASKED_FOR = "an error"
    WELCOME = "a warning"
    FOR_ADVICE = "nothing"


class Lister:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        # Why, by what.
        self._unread: dict[str, str] = {}

    @property
    def unread(self) -> tuple[str, ...]:
        return tuple(sorted(self._unread))

    @property
    def warnings(self) -> list[str]:
        by_reason: dict[str, list[str]] = {}
        for what in self.unread:
            by_reason.setdefault(self._unread[what], []).append(what)
        return [reason.format(", ".join(listed)) for reason, listed in by_reason.items()]

    def attempt(self, what: str, need: Need, read: Callable[[], _Value]) -> _Value | None:
        try:
            return read()
        except ApiError as error:
            if error.status >= 500 and need is not Need.ESSENTIAL:
                self._unread[what] = (
                    f"The source answers {error.status} for {{}}, so any such object is left behind. "
                    "Run again when that API is well."
                )
            elif error.status == 403 and need is Need.WELCOME:
                self._unread[what] = (
                    "We may not list {}, so any such object is left behind. docs/access.md names the roles."
                )
            elif error.status != 404 and (error.status, need) != (403, Need.FOR_ADVICE):
                raise
        return None

    def objects(
        self,
        wanted: Iterable[tuple[Kind, str, Need]],
        keep: Callable[[Object], bool] | None = None,
        selector: str = "",
    ) -> list[Object]:
        """Each entry is a kind, a namespace ("" for all) and how much we need that list."""
        needs = {(kind, namespace): need for kind, namespace, need in wanted}

        def alone(kind: Kind, namespace: str) -> list[Object] | None:
            need = needs[kind, namespace]
            patient = need is not Need.FOR_ADVICE

            def read() -> list[Object]:
                return self.cluster.listing(kind, namespace, selector=selector, keep=keep, patient=patient)[0]

            return self.attempt(f"{kind.resource} in {namespace}" if namespace else kind.resource, need, read)

        listed = self.cluster.lists(needs, alone, selector=selector, keep=keep)
        return [obj for found in listed.values() for obj in found or []]
