# SPDX-License-Identifier: GPL-3.0-or-later
"""The namespaces of a drill: refuse one that is in use, and remove what a drill has made."""

from __future__ import annotations

import time
from collections.abc import Collection
from itertools import product

from .._cluster.client import Cluster
from .._cluster.errors import if_allowed
from .._core import names
from .._core.errors import KnopsError
from .._core.lists import some
from .._core.objects import Key, Object, controller, is_being_deleted, key_of, label, uid
from .._core.parallel import each
from .._core.progress import Progress
from .._kinds import api
from .._kinds.api import Kind
from .._kinds.service_account import is_default_account
from .._restore.target.rights import Right, lacking, refusal
from .plan import MADE_BY


def refuse_in_use(cluster: Cluster, origin: str, namespaces: Collection[str], coming: Collection[Key]) -> None:
    """A drill must neither change an object that is not its own, nor close the network of another's pods."""
    listed = _objects(cluster, cluster.authored_kinds, namespaces) if namespaces else []
    found = [key_of(obj) for _kind, obj in listed if label(obj, names.ORIGIN) != origin]
    runs_pods = (*api.SERVING_KINDS, api.POD, *api.ROLLING, api.JOB, api.CRON_JOB)
    if theirs := [
        k for k in found if any(kind.has(k) for kind in runs_pods) or (k in coming and not is_default_account(k))
    ]:
        raise KnopsError(
            f"A drill needs a namespace to itself, and no drill has made {some(theirs)}. Nothing was written",
            "Name an empty namespace in namespace_map",
        )


def require_removal(cluster: Cluster, lent: Collection[str], objects: list[Object]) -> None:
    """A drill that could not remove its copy does not make one."""
    kinds = {api.SERVICE, *(cluster.find_kind(obj["apiVersion"], obj["kind"]) for obj in objects)}
    places = [(name, kind) for name in lent for kind in kinds if kind] or [("", api.NAMESPACE)]
    if missing := lacking(cluster, (Right(name, verb, kind) for name, kind in places for verb in ("list", "delete"))):
        error = refusal(cluster, missing)
        way_out = error.way_out if lent else "Ask for those, or lend the drill an empty namespace with namespace_map"
        raise KnopsError(f"The drill could not remove its copy. {error.cause}. Nothing was written", way_out)


def clear(cluster: Cluster, origin: str, lent: Collection[str], seconds: int, progress: Progress) -> list[Key]:
    """Delete the namespaces that drills of this origin have made, and their objects in those that were lent to them.

    Returns what is not gone in time.
    """

    def own_objects(kinds: Collection[Kind]) -> list[tuple[Kind, Object]]:
        return [(kind, obj) for kind, obj in _objects(cluster, kinds, lent) if label(obj, names.ORIGIN) == origin]

    used = {kind for kind, _obj in own_objects(cluster.authored_kinds if lent else [])}

    def remaining() -> list[tuple[Kind, Object]]:
        made = if_allowed(lambda: cluster.listing(api.NAMESPACE, "", selector=f"{MADE_BY}={origin}")[0]) or []
        return [*((api.NAMESPACE, obj) for obj in made), *own_objects(used)]

    def delete(found: tuple[Kind, Object]) -> None:
        kind, obj = found
        if not is_being_deleted(obj):
            cluster.delete(kind, key_of(obj).namespace, key_of(obj).name, uid=uid(obj))

    deadline = time.monotonic() + seconds
    with progress.phase("removing what the drill has made"):
        while left := remaining():
            # The policy goes last, so that no pod ever has an open network.
            first = [found for found in left if found[0] != api.NETWORK_POLICY]
            each(delete, first or ([] if _has_pods(cluster, lent) else left))
            if time.monotonic() >= deadline:
                return [key_of(obj) for _kind, obj in remaining()]
            time.sleep(1)
    return []


def _has_pods(cluster: Cluster, namespaces: Collection[str]) -> bool:
    return any(cluster.lists(product([api.POD], namespaces), only_metadata=True).values())


def _objects(cluster: Cluster, kinds: Collection[Kind], namespaces: Collection[str]) -> list[tuple[Kind, Object]]:
    """Those that no controller has made."""
    listed = cluster.lists(product(kinds, namespaces), only_metadata=True, patient=False)
    return [(kind, obj) for (kind, _name), found in listed.items() for obj in found or [] if not controller(obj)]
