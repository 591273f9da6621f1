# SPDX-License-Identifier: GPL-3.0-or-later
"""Read a Bundle from a cluster. Nothing is written there."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._bundle import clean, uses
from .._bundle.assemble import assemble, names_a_sink
from .._bundle.selection import Selection, choose
from .._cluster import kinds
from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._cluster.parallel import each
from .._errors import KnopsError
from .._model import names
from .._model.bundle import Bundle, Workload
from .._model.objects import Key, Object, condition, controller, dig, key_of
from .._model.traffic import resolve
from .._module.options import INCLUDES
from . import companions, serving
from .serving import Parts


@dataclass
class Reading:
    bundle: Bundle
    # With the namespaces that were read; none stands for all.
    selection: Selection
    # Of the Services, by which a target is known to be the source.
    uids: set[str]
    # Selected, but left out since an import holds them.
    held: list[Key]
    # Every Service in those namespaces, selected or not.
    alive: set[Key]


def included(params: Object) -> set[str]:
    words = set(params.get("include") or [])
    return set(INCLUDES) if "all" in words else words


def collect(cluster: Cluster, params: Object) -> Reading:
    selection = Selection.from_params(params)
    if params.get("all_namespaces") and selection.namespaces:
        raise KnopsError("all_namespaces and namespaces contradict each other: give one of them.")
    if not params.get("all_namespaces") and not selection.namespaces:
        selection = replace(selection, namespaces=[cluster.namespace])
    scopes, include = selection.namespaces or [""], included(params)
    cluster.require_knative()
    families = serving.read(cluster, scopes)
    seen = {key_of(obj) for parts in families for obj in parts.revisions}
    routed = serving.routed(families)
    where = f"{'namespace ' + ', '.join(scopes) if selection.namespaces else 'any namespace'} at {cluster.title}"
    chosen = serving.settle(cluster, _chosen(families, selection, where), seen)
    loose = [parts.route for parts in families if parts.route and not parts.head]
    alive = {key_of(parts.head) for parts in families if parts.head}
    del families

    warnings: list[str] = []
    held = [key_of(parts.head) for parts in chosen if parts.head and parts.is_held]
    chosen = [parts for parts in chosen if _is_exportable(parts, seen, warnings)]
    pointers = companions.pointers(cluster, scopes, include, warnings)
    raw = [obj for parts in chosen for obj in parts.objects]
    bundle = assemble([*raw, *loose, *pointers, *serving.private_addresses(cluster, scopes)])
    for namespace, revisions in serving.routed(chosen).items():
        routed[namespace] |= revisions
    if params.get("revisions") != "all":
        for workload in bundle.workloads:
            keep = {workload.latest_created, workload.latest_ready}
            workload.revisions = [
                r for r in workload.revisions if r.name in keep or r.name in routed[workload.namespace]
            ]
    warnings += _doubts(bundle.workloads, chosen)
    bundle.objects = companions.gather(cluster, bundle.workloads, bundle.objects, include, warnings)
    bundle.namespaces = _namespace_labels(cluster, selection.namespaces, bundle.workloads)
    if not bundle.workloads and not held:
        warnings.append(f"No Service is selected in {where}.")
    bundle.warnings += [*warnings, *cluster.warnings]
    return Reading(bundle, selection, {parts.head["metadata"]["uid"] for parts in chosen if parts.head}, held, alive)


def _chosen(families: list[Parts], selection: Selection, where: str) -> list[Parts]:
    """Select by the raw heads, so that a query sees their status."""
    stubs = {}
    for parts in families:
        if parts.head:
            revisions = [] if parts.service else [clean.revision(obj) for obj in parts.revisions]
            stubs[key_of(parts.head)] = (Workload(parts.head, revisions, 0, "", None), parts)
    routes = [parts.route for parts in families if parts.route and not parts.service]
    picked = choose(Bundle([stub for stub, _parts in stubs.values()], routes), selection, where)
    return [stubs[stub.key][1] for stub in picked]


def _is_exportable(parts: Parts, seen: set[Key], warnings: list[str]) -> bool:
    if parts.head is None:
        return False
    title, reason = f"{parts.namespace}/{parts.name}", serving.unsettled(parts, seen)
    if parts.is_held:
        warnings.append(f"{title} is left out: an import holds it. Let that import end, or run it again.")
        return False
    if parts.head["metadata"].get("deletionTimestamp"):
        warnings.append(f"{title} is left out: it is being deleted.")
        return False
    if reason:
        warnings.append(f"{title} is taken as it is, although {reason}.")
    if parts.service and dig(controller(parts.configuration or parts.service), "uid") != dig(
        parts.service, "metadata", "uid"
    ):
        parts.configuration, parts.revisions = None, []
    return True


def _doubts(workloads: list[Workload], families: list[Parts]) -> list[str]:
    routes = {(parts.namespace, parts.name): parts.route for parts in families}
    exported = {address for workload in workloads for address in uses.addresses(workload)}
    warnings = []
    for workload in workloads:
        route = routes.get((workload.namespace, workload.name))
        served = resolve(dig(route, "status", "traffic") or [], "")
        if workload.targets and served and served != workload.traffic and condition(route).get("status") == "False":
            warnings.append(f"{workload.title}: its Route is not Ready and serves an older split; the spec's is taken.")
        for name in dict.fromkeys(target["revision"] for target in workload.traffic):
            if Key(uses.SERVING_GROUP, "Revision", workload.namespace, name) not in exported:
                warnings.append(f"{workload.title}: its traffic names {name}, which is not in the backup.")
        if names_a_sink(workload):
            warnings.append(f"{workload.title}: K_SINK keeps the source's address, as no SinkBinding for it was found.")
    return warnings


def _namespace_labels(cluster: Cluster, asked: list[str], workloads: list[Workload]) -> dict[str, dict[str, str]]:
    used = {workload.namespace for workload in workloads}

    def labels(name: str) -> dict[str, str] | None:
        try:
            namespace = cluster.get(kinds.NAMESPACE, "", name)
        except ApiError as error:
            if error.status != 403:
                raise
            return None
        if namespace is None:
            raise KnopsError(f"There is no namespace {name} at {cluster.title}: check namespaces and the context.")
        return clean.labels_of(namespace)

    wanted = sorted(used.union(asked))
    found = zip(wanted, each(labels, wanted), strict=True)
    return {name: labels for name, labels in found if labels is not None and name in used}


def refuse_held(reading: Reading, backed_up: set[Key]) -> None:
    """A Service must not drop out of a backup unnoticed."""
    if lost := [key for key in reading.held if key in backed_up or key.name in reading.selection.names]:
        raise KnopsError(
            f"An import holds {', '.join(map(str, lost))} (see its annotation {names.HOLD}), so it cannot be backed up "
            "now. Nothing was written. Let that import end or run it again, or exclude the Service."
        )
