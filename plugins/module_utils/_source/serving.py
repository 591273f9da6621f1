# SPDX-License-Identifier: GPL-3.0-or-later
"""Read Services with their Configurations, Routes and Revisions, so that the four agree."""

from __future__ import annotations

import time
from collections import defaultdict
from dataclasses import dataclass, field

from .._bundle import uses
from .._bundle.assemble import configuration_of
from .._cluster import kinds
from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._cluster.parallel import each
from .._model import names
from .._model.objects import Key, Object, condition, controller, dig, is_current, key_of

# Knative settles a deploy in well under a second. One that it does not settle by then is stuck, and is taken as it is.
_PAUSES = (0.1, 0.2, 0.4, 0.8, 1.5, 3.0)


@dataclass
class Parts:
    """The objects of one name in one namespace."""

    namespace: str
    name: str
    service: Object | None = None
    configuration: Object | None = None
    route: Object | None = None
    revisions: list[Object] = field(default_factory=list)

    @property
    def head(self) -> Object | None:
        return self.service or self.configuration

    @property
    def objects(self) -> list[Object]:
        return [*filter(None, (self.service, self.configuration, self.route)), *self.revisions]

    @property
    def is_held(self) -> bool:
        return any(
            dig(obj, "metadata", "annotations", names.HOLD)
            or dig(obj, "spec", "template", "metadata", "labels", names.PARKED)
            for obj in (self.service, self.configuration)
        )


def read(cluster: Cluster, scopes: list[str]) -> list[Parts]:
    wanted = [(kind, scope) for scope in scopes for kind in kinds.SERVING_KINDS]
    found: dict[tuple[str, str], Parts] = {}
    for (kind, _scope), (items, _version) in zip(
        wanted, each(lambda what: cluster.listing(*what), wanted), strict=True
    ):
        for obj in items:
            key = key_of(obj)
            name = configuration_of(obj) if kind == kinds.REVISION else key.name
            if not name:
                continue
            parts = found.setdefault((key.namespace, name), Parts(key.namespace, name))
            if kind == kinds.REVISION:
                parts.revisions.append(obj)
            else:
                setattr(parts, kind.name.lower(), obj)
    return [_without_strays(found[place]) for place in sorted(found)]


def _without_strays(parts: Parts) -> Parts:
    """Revisions of an earlier Configuration of the same name are on their way out."""
    uid = dig(parts.configuration, "metadata", "uid")
    parts.revisions = [obj for obj in parts.revisions if dig(controller(obj), "uid") == uid]
    return parts


def unsettled(parts: Parts, elsewhere: set[Key]) -> str:
    """Why these objects do not yet describe one moment, or "". elsewhere has every Revision that was seen."""
    service, configuration = parts.service, parts.configuration
    if parts.is_held:
        return "an import holds it"
    if configuration is None:
        return "it has no Configuration"
    if service and dig(controller(configuration), "uid") != service["metadata"]["uid"]:
        return "its Configuration is not its own"
    if service and dig(service, "spec", "template") != dig(configuration, "spec", "template"):
        return "its Configuration has another template"
    if not is_current(configuration):
        return "Knative has not seen its last change"
    status = configuration["status"]
    named = [status.get("latestCreatedRevisionName"), status.get("latestReadyRevisionName")]
    named += [target.get("revisionName") for target in dig(service, "spec", "traffic") or []]
    present = {obj["metadata"]["name"]: obj for obj in parts.revisions}
    for name in filter(None, named):
        if name not in present and Key(uses.SERVING_GROUP, "Revision", parts.namespace, name) not in elsewhere:
            return f"its Revision {name} does not exist"
    newest = present.get(named[0] or "")
    if newest and (not condition(newest) or condition(newest).get("reason") == "ResolvingDigests"):
        return f"the digests of {named[0]} are not resolved yet"
    return ""


def settle(cluster: Cluster, families: list[Parts], elsewhere: set[Key]) -> list[Parts]:
    """Read again those that were being deployed to."""

    def again(parts: Parts) -> Parts:
        for pause in _PAUSES:
            if parts.head is None or not unsettled(parts, elsewhere):
                break
            time.sleep(pause)
            parts = _read_one(cluster, parts.namespace, parts.name)
        return parts

    moving = [parts for parts in families if unsettled(parts, elsewhere)]
    fresh = {(parts.namespace, parts.name): parts for parts in each(again, moving, width=32)}
    return [fresh.get((parts.namespace, parts.name), parts) for parts in families]


def _read_one(cluster: Cluster, namespace: str, name: str) -> Parts:
    # Revisions last: whatever the others name exists by then.
    service, configuration, route = (cluster.get(kind, namespace, name) for kind in kinds.SERVING_KINDS[:3])
    revisions, _version = cluster.listing(kinds.REVISION, namespace, selector=f"{names.CONFIGURATION}={name}")
    return _without_strays(Parts(namespace, name, service, configuration, route, revisions))


def private_addresses(cluster: Cluster, scopes: list[str]) -> list[Object]:
    """The core Services that make one tag private. Without the right, the Routes' URLs tell nearly as much."""

    def labelled(scope: str) -> list[Object]:
        try:
            return cluster.listing(kinds.CORE_SERVICE, scope, selector=f"{names.ROUTE},{names.VISIBILITY}")[0]
        except ApiError as error:
            if error.status != 403:
                raise
            return []

    return [obj for found in each(labelled, scopes) for obj in found]


def routed(families: list[Parts]) -> dict[str, set[str]]:
    """For each namespace, the Revisions that any traffic names."""
    found: dict[str, set[str]] = defaultdict(set)
    for parts in families:
        for target in dig(parts.service or parts.route, "spec", "traffic") or []:
            found[parts.namespace].add(target.get("revisionName"))
    return found
