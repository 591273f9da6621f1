# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask a live source whether it still has some objects. A read takes only those that belong with a Service."""

from __future__ import annotations

from collections.abc import Mapping

from ..._backup.covered import Covered
from ..._cluster.client import Cluster
from ..._cluster.errors import ApiError
from ..._core.objects import Key, Object, key_of
from ..._core.parallel import each
from ..._kinds.api import Kind


def still_there(connection: Object, covered: Covered, asked: Mapping[Key, Kind]) -> set[Key]:
    """The keys are the target's. Where the source does not answer, the object counts as still there."""
    lists = sorted({(kind, old) for key, kind in asked.items() for old in covered.source_namespaces(key.namespace)})

    def found_in(what: tuple[Kind, str]) -> set[Key]:
        kind, namespace = what
        keys = {key for key in asked if asked[key] == kind and namespace in covered.source_namespaces(key.namespace)}
        try:
            listed = source.listing(kind, namespace, only_metadata=True)[0]
        except ApiError as error:
            if not (error.lacks_right or error.status == 404):
                raise
            return keys
        names = {covered.moves.key(key_of(obj)).name for obj in listed}
        return {key for key in keys if key.name in names}

    with Cluster(connection, "source") as source:
        return set().union(*each(found_in, lists))
