# SPDX-License-Identifier: GPL-3.0-or-later
"""Read what Services use and what points at them, and say what stays behind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from .._bundle import clean, uses
from .._bundle.assemble import is_portable
from .._cluster import kinds
from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._cluster.kinds import Kind
from .._cluster.parallel import each
from .._model.bundle import Workload
from .._model.objects import Key, Object, dig, key_of
from . import eventing

_NAMED = 8


def _read(
    cluster: Cluster, wanted: Iterable[tuple[Kind, str]], needed: Callable[[Kind], bool], keys: set[Key] | None = None
) -> list[Object]:
    """needed is asked about a kind that we may not list: whether that is an error."""

    def one(what: tuple[Kind, str]) -> list[Object]:
        try:
            return cluster.listing(*what, keep=None if keys is None else lambda obj: key_of(obj) in keys)[0]
        except ApiError as error:
            if error.status == 404 or (error.status == 403 and not needed(what[0])):
                return []
            raise

    return [obj for found in each(one, wanted) for obj in found]


def pointers(cluster: Cluster, scopes: list[str], include: set[str], warnings: list[str]) -> list[Object]:
    """The raw DomainMappings and Eventing objects, included or not."""
    closed: set[str] = set()

    def is_needed(kind: Kind) -> bool:
        is_included = uses.category(Key(kind.group, kind.name, "", "")) in include
        # Anybody may install a kind of source, and one that a tenant may not list is hardly in use there.
        if is_included and not kind.group.endswith(".knative.dev"):
            closed.add(kind.resource)
            return False
        return is_included

    wanted = [(kind, scope) for kind in (kinds.DOMAIN_MAPPING, *eventing.installed(cluster)) for scope in scopes]
    found = _read(cluster, wanted, is_needed)
    if closed:
        warnings.append(f"We may not list {', '.join(sorted(closed))}, so any such event source is left behind.")
    return found


def gather(
    cluster: Cluster, workloads: list[Workload], candidates: list[Object], include: set[str], warnings: list[str]
) -> list[Object]:
    """The cleaned objects that go with the workloads. candidates are the cleaned pointers and Routes."""
    objects = [obj for obj in candidates if uses.category(key_of(obj)) in include | {"routes"}]
    # ServiceAccounts first, since they name more Secrets.
    for names in (["ServiceAccount"], ["ConfigMap", "Secret", "PersistentVolumeClaim"]):
        keys = {k for k in uses.Index(objects).keys(workloads) if k.kind in names and uses.category(k) in include}
        lists = sorted({(kinds.CORE[key.kind], key.namespace) for key in keys})
        found = _read(cluster, lists, lambda _kind: True, keys)
        objects += [clean.manifest(obj) for obj in found if is_portable(obj, key_of(obj))]
        optional = {use.key for workload in workloads for use in uses.pod_uses(workload) if use.optional}
        if absent := keys - set(map(key_of, found)) - optional:
            warnings.append(f"Named by a Service, but not at the source: {_some(absent)}.")
    claims = {key for key in uses.Index(objects).keys(workloads) if key.kind == "ClusterDomainClaim"}
    if claims:
        objects += map(clean.manifest, _read(cluster, [(kinds.DOMAIN_CLAIM, "")], lambda _kind: False, claims))
    kept = uses.related(workloads, objects)
    warnings += _left_behind(uses.Index([*candidates, *objects]).keys(workloads), include)
    warnings += _limits(kept, candidates)
    return [obj for obj in kept if not is_blank_account(obj)]


def is_blank_account(obj: Object) -> bool:
    """The ServiceAccount that every namespace gets by itself."""
    bare = set(obj) == {"apiVersion", "kind", "metadata"} and set(obj["metadata"]) <= {"name", "namespace"}
    return bare and obj["kind"] == "ServiceAccount" and dig(obj, "metadata", "name") == "default"


def _some(keys: Iterable[Key]) -> str:
    listed = sorted(keys)
    more = f" and {len(listed) - _NAMED} more" if len(listed) > _NAMED else ""
    return ", ".join(map(str, listed[:_NAMED])) + more


def _left_behind(keys: list[Key], include: set[str]) -> list[str]:
    by_word: dict[str, list[Key]] = defaultdict(list)
    for key in keys:
        if key.kind != "ClusterDomainClaim" and (key.kind, key.name) != ("ServiceAccount", "default"):
            by_word[uses.category(key)].append(key)
    return [
        f"Left behind: {_some(left)}. Add {word} to include to take them along."
        for word, left in sorted(by_word.items())
        if word not in include | {"routes"}
    ]


def _limits(kept: list[Object], candidates: list[Object]) -> list[str]:
    keys, warnings = set(map(key_of, kept)), []
    if claims := [key for key in keys if key.kind == "PersistentVolumeClaim"]:
        warnings.append(f"The data of {_some(claims)} does not move: the target gets new, empty volumes.")
    if any(uses.category(key) == "eventing" for key in keys):
        warnings.append("Events in flight, and those that a Broker or Channel stores, do not move.")
    feeders = [key_of(obj) for obj in candidates if key_of(obj) not in keys and keys.intersection(uses.points_at(obj))]
    if feeders:
        warnings.append(f"Left behind, since they feed a Broker or Channel and no Service: {_some(feeders)}.")
    return warnings
