# SPDX-License-Identifier: GPL-3.0-or-later
"""Read a Bundle from a cluster. Nothing is written there."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from .._backup import clean
from .._backup.assemble import add_namespace, assemble
from .._backup.selection import Selection, choose
from .._cluster.client import Cluster
from .._cluster.errors import if_allowed
from .._core import names
from .._core.bundle import Bundle, Coverage, NotCopied, Workload
from .._core.errors import KnopsError
from .._core.objects import SERVING_GROUP, Key, Object, condition, controls, dig, is_being_deleted, key_of, uid
from .._core.parallel import each
from .._core.parts import ServiceParts
from .._kinds import api
from .._kinds.conventions import is_system_namespace
from .._kinds.sink_binding import names_a_sink
from .._references import calls, edges
from .._references.graph import Graph
from . import serving
from .account import take_account
from .companions import CompanionReader
from .lister import Lister, Need
from .options import ExportOptions
from .serving import Place

_NO_GC = names.KNATIVE + "no-gc"


@dataclass(frozen=True)
class ClusterExport:
    bundle: Bundle
    # With the namespaces that were read; none stands for all.
    selection: Selection
    # Of the Services, by which a target is known to be the source.
    uids: set[str]
    # Selected, but left out since an import holds them.
    held: list[Key]
    # Every Service in those namespaces, selected or not.
    alive: set[Key]
    # Knative's reason for each workload that is not Ready.
    not_ready: dict[Key, str]
    # What include does not cover.
    left_behind: list[Key]


def collect(cluster: Cluster, options: ExportOptions) -> ClusterExport:
    cluster.require_knative()
    return _Collector(cluster, options.with_namespaces(cluster.namespace)).run()


class _Collector:
    def __init__(self, cluster: Cluster, options: ExportOptions) -> None:
        self._cluster, self._options, self._selection = cluster, options, options.selection
        self._lister = Lister(cluster)
        self._companions = CompanionReader(self._lister, options)
        # The namespaces that were read; "" is all of them.
        self._scopes: list[str] = []
        self._found: dict[Place, ServiceParts] = {}
        self._revisions: set[Key] = set()
        # Raw objects that may belong with any of the Services.
        self._around: list[Object] = []

    def run(self) -> ClusterExport:
        namespaces = self._selection.namespaces
        where = f"{'namespace ' + ', '.join(namespaces) if namespaces else 'any namespace'} at {self._cluster.title}"
        self._read(namespaces or [""])
        chosen = self._settled(self._chosen(where))
        bundle, left_behind = self._bundle_of(chosen)
        while self._selection.with_dependencies and (callees := self._callees(bundle) - chosen):
            chosen |= self._settled(callees)
            bundle, left_behind = self._bundle_of(chosen)

        authored = {place: obj for place, parts in self._found.items() if (obj := parts.service_or_configuration)}
        taken = {workload.key: authored[workload.namespace, workload.name] for workload in bundle.workloads}
        held = [key_of(authored[place]) for place in sorted(chosen) if self._found[place].is_held]
        alive = set(map(key_of, authored.values()))
        uids = self._add_namespaces(bundle)
        bundle.coverage = self._coverage(alive - taken.keys())
        if self._options.takes_account:
            bundle.coverage = self._with_account(bundle.coverage, bundle, alive, uids)
        if not bundle.workloads and not held:
            bundle.warnings.append(f"No Service is selected in {where}.")
        bundle.warnings += [*self._lister.warnings, *self._cluster.warnings]
        not_ready = {key: why for key in taken if (why := _why_not_ready(self._found[key.namespace, key.name]))}
        return ClusterExport(
            bundle, self._selection, set(map(uid, taken.values())), held, alive, not_ready, left_behind
        )

    def _read(self, scopes: list[str]) -> None:
        with ThreadPoolExecutor() as pool:
            pointers = pool.submit(self._companions.pointers, scopes)
            private = pool.submit(serving.private_addresses, self._cluster, scopes)
            if self._options.takes_account:
                # The cluster keeps the answer for the account, which asks again if this fails.
                pool.submit(lambda: self._cluster.every_kind)
            found = serving.read(self._cluster, scopes)
        around = [*pointers.result(), *private.result()]
        self._scopes += scopes
        self._found |= found
        self._revisions |= {key_of(obj) for parts in found.values() for obj in parts.revisions.values()}
        self._around += around

    def _chosen(self, where: str) -> set[Place]:
        """Select by the raw objects, so that a query sees their status."""
        authored = [parts for parts in self._found.values() if parts.service_or_configuration]
        stubs = [_stub(parts, with_revisions=not parts.service) for parts in authored]
        routes = [parts.route for parts in self._found.values() if parts.route and not parts.service]
        return {(stub.namespace, stub.name) for stub in choose(Bundle(stubs, routes), self._selection, where)}

    def _settled(self, places: set[Place]) -> set[Place]:
        self._found |= serving.settle(self._cluster, {place: self._found[place] for place in places}, self._revisions)
        return places

    def _bundle_of(self, chosen: set[Place]) -> tuple[Bundle, list[Key]]:
        warnings: list[str] = []
        usable = {place: _exportable(place, self._found[place], self._revisions, warnings) for place in sorted(chosen)}
        raw = [obj for parts in usable.values() if parts for obj in serving.objects_of(parts)]
        routes = [parts.route for parts in self._found.values() if parts.route and not parts.service_or_configuration]
        bundle = assemble([*raw, *routes, *self._around])
        if not self._options.all_revisions:
            routed = serving.routed(self._found.items())
            for workload in bundle.workloads:
                _drop_idle_revisions(workload, routed)
        companions = self._companions.gather(bundle.workloads, bundle.objects, self._scopes)
        bundle.objects, bundle.left_behind = companions.objects, companions.problems
        bundle.warnings += [*warnings, *_doubts(bundle.workloads, self._found), *companions.warnings]
        return bundle, companions.left_behind

    def _callees(self, bundle: Bundle) -> set[Place]:
        """The Services that the bundle's call. Reads the further namespaces that the calls lead to."""
        hosts = {host for named in calls.hosts(bundle).values() for host in named}
        for namespace in sorted({host.namespace for host in hosts if host.namespace} - set(self._scopes)):
            is_certain = any(host.is_certain for host in hosts if host.namespace == namespace)
            if "" not in self._scopes and not is_system_namespace(namespace):
                self._read_for_callees(namespace, Need.WELCOME if is_certain else Need.FOR_ADVICE)
        stubs = [_stub(parts, with_revisions=False) for parts in self._found.values() if parts.service]
        answering = calls.answering(Bundle(stubs, self._around))
        callees = {key for host in hosts for key in answering.get(host.key, [])}
        return {(key.namespace, key.name) for key in callees if not self._selection.excludes(key)}

    def _read_for_callees(self, namespace: str, need: Need) -> None:
        if self._lister.objects([(api.SERVICE, namespace, need)]):
            self._read([namespace])

    def _add_namespaces(self, bundle: Bundle) -> dict[str, str]:
        """Returns their UIDs, and that of kube-system, as far as we may read them."""
        used = {w.namespace for w in bundle.workloads} | {key_of(obj).namespace for obj in bundle.objects}

        def read(name: str) -> Object | None:
            found = if_allowed(lambda: self._cluster.get(api.NAMESPACE, "", name) or {})
            if found == {} and name != names.KUBE_SYSTEM:
                raise KnopsError(
                    f"There is no namespace {name} at {self._cluster.title}", "check namespaces and the context"
                )
            return found

        wanted = sorted(filter(None, used.union(self._selection.namespaces, [names.KUBE_SYSTEM])))
        namespaces = {key_of(found).name: found for found in each(read, wanted) if found}
        for name in sorted(used & namespaces.keys()):
            add_namespace(bundle, namespaces[name])
        return {name: uid(found) for name, found in namespaces.items()}

    def _with_account(self, coverage: Coverage, bundle: Bundle, alive: set[Key], uids: dict[str, str]) -> Coverage:
        namespaces = {*self._selection.namespaces, *(workload.namespace for workload in bundle.workloads)}
        others, not_listed = take_account(self._cluster, bundle, sorted(namespaces))
        routes = {key_of(parts.route) for parts in self._found.values() if parts.route and not parts.service}
        others += [NotCopied(key) for key in routes - set(map(key_of, bundle.objects)) if key.namespace in namespaces]
        # The coverage names the Services that are left out, and those stand for what only they need.
        theirs = self._belonging_with(alive - {workload.key for workload in bundle.workloads})
        others = [entry for entry in others if entry.concern or entry.key not in theirs]
        return replace(
            coverage, not_copied=tuple(sorted(others)), not_listed=tuple(not_listed), namespace_uids=tuple(uids.items())
        )

    def _belonging_with(self, keys: set[Key]) -> set[Key]:
        stubs = [_stub(self._found[key.namespace, key.name], with_revisions=True) for key in keys]
        routes = [parts.route for parts in self._found.values() if parts.route and not parts.service]
        return set(Graph([*routes, *self._around]).belonging(stubs)) if stubs else set()

    def _coverage(self, left_out: set[Key]) -> Coverage:
        selection, options = self._selection, self._options
        return Coverage(
            namespaces=tuple(sorted(selection.namespaces)),
            names=tuple(sorted(selection.names)),
            exclude=tuple(sorted(selection.exclude)),
            label_selectors=options.label_selectors,
            query=options.query,
            include=tuple(sorted(options.include)),
            include_kinds=tuple(sorted(self._companions.further_kinds)),
            left_out=tuple(sorted(key.title for key in left_out)),
            unread=self._lister.unread,
        )


def _stub(parts: ServiceParts, with_revisions: bool) -> Workload:
    """Enough of a workload to select it and to follow its references, with its manifest as the cluster has it."""
    raw = parts.service_or_configuration or {}
    revisions = [clean.revision(obj) for obj in parts.revisions.values()] if with_revisions else []
    return Workload(raw, revisions, 0, "", None, url=dig(raw, "status", "url") or "")


def _exportable(place: Place, parts: ServiceParts, revisions: set[Key], warnings: list[str]) -> ServiceParts | None:
    raw, title = parts.service_or_configuration, "/".join(place)
    if raw is None:
        return None
    if parts.is_held:
        warnings.append(f"{title} is left out: an import holds it. Let that import end, or run it again.")
        return None
    if is_being_deleted(raw):
        warnings.append(f"{title} is left out: it is being deleted.")
        return None
    if reason := serving.unsettled(parts, revisions):
        warnings.append(f"{title} is taken as it is, although {reason}.")
    if parts.service and not controls(parts.service, parts.configuration):
        return replace(parts, configuration=None, revisions={})
    return parts


def _drop_idle_revisions(workload: Workload, routed: set[Place]) -> None:
    workload.revisions = [
        revision
        for revision in workload.revisions
        if revision.name in (workload.latest_created, workload.latest_ready)
        or (workload.namespace, revision.name) in routed
        or revision.annotations.get(_NO_GC, "").lower() == "true"
    ]


def _why_not_ready(parts: ServiceParts) -> str | None:
    ready = condition(parts.service_or_configuration)
    if ready.get("status") != "False":
        return None
    # A Service says only "RevisionFailed" or "RevisionMissing". Its Revision knows why.
    newest = condition(parts.revisions.get(dig(parts.configuration, "status", "latestCreatedRevisionName")))
    return str((newest if newest.get("status") == "False" else ready).get("reason") or "no reason is given")


def _doubts(workloads: list[Workload], found: dict[Place, ServiceParts]) -> list[str]:
    exported = {address for workload in workloads for address in edges.addresses(workload)}
    warnings = []
    for workload in workloads:
        parts = found[workload.namespace, workload.name]
        is_stuck = condition(parts.route).get("status") == "False"
        if workload.targets and parts.served and parts.served != workload.traffic and is_stuck:
            warnings.append(f"{workload.title}: its Route is not Ready and serves an older split; the spec's is taken.")
        for name in dict.fromkeys(target["revision"] for target in workload.traffic):
            if Key(SERVING_GROUP, "Revision", workload.namespace, name) not in exported:
                warnings.append(f"{workload.title}: its traffic names {name}, which is not copied.")
        if names_a_sink(workload.template["spec"]):
            warnings.append(f"{workload.title}: K_SINK keeps the source's address, as no SinkBinding for it was found.")
    return warnings


def refuse_held(export: ClusterExport, backed_up: set[Key]) -> None:
    """A Service must not drop out of a backup unnoticed."""
    if lost := [key for key in export.held if key in backed_up or export.selection.asks_by_name(key)]:
        raise KnopsError(
            f"An import holds {', '.join(map(str, lost))} (see its annotation {names.HOLD}), so it cannot be backed up "
            "now. Nothing was written",
            "Let that import end or run it again, or exclude the Service",
        )
