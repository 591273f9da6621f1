# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the clusters of a move: their Services, what acts by itself, and what lies between the two."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from .._backup import dormancy
from .._backup.selection import Selection, choose, is_glob
from .._backup.transform.moves import Moves
from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._core import names
from .._core.bundle import Bundle
from .._core.errors import KnopsError
from .._core.objects import Key, Object, key_of, uid
from .._core.problem import Effect, Problem
from .._kinds import api, category, handler_of
from .._kinds.api import Kind
from .._source.collect import collect
from .._source.discovery import Discovery
from .._source.lister import Lister, Need
from .._source.options import ExportOptions
from .plan.sides import SOURCE, TARGET, Side, Sides, stub
from .run import Run

# Each Revision has a Deployment and two core Services, of which a move needs none.
_NOT_OF_A_REVISION = f"!{names.REVISION}"


class Chosen(NamedTuple):
    """The Services of one cluster."""

    # All those of the namespaces that were read.
    services: dict[Key, Object]
    selected: set[Key]
    # The names of the selection that no Service has.
    absent: list[str]

    @property
    def namespaces(self) -> list[str]:
        return sorted({key.namespace for key in self.services})


def source_alone(run: Run, options: ExportOptions) -> Sides:
    chosen = _some_services(run.source, options)
    source = side(run.source, SOURCE, chosen.services, {key.namespace for key in chosen.selected}, options.selection)
    return paired(source, chosen.selected, run.params)


def with_target(sides: Sides, run: Run, taken: Selection) -> Sides:
    run.target.require_knative()
    namespaces = {key.namespace for key in sides.selected}
    services = services_in(run.target, namespaces)
    if any(uid(services.get(key)) == uid(sides.at_source(key)) for key in sides.selected & services.keys()):
        raise KnopsError("The source and the target are the same cluster", "name each with its context or kubeconfig")
    return replace(sides, target=side(run.target, TARGET, services, namespaces, taken))


def target_alone(run: Run, options: ExportOptions) -> Sides:
    # The source's kubeconfig, if it is still there, says which namespace is meant where none is named.
    with suppress(KnopsError):
        options = options.with_namespaces(run.source.namespace)
    chosen = _some_services(run.target, at_target(options, run.params))
    target = side(run.target, TARGET, chosen.services, {key.namespace for key in chosen.selected}, options.selection)
    return Sides(None, target, frozenset(chosen.selected))


def unread(sides: Sides) -> list[Problem]:
    read = filter(None, (sides.source, sides.target))
    return [Problem("not-listed", Effect.WARNS, f"At {one.title}: {text}") for one in read for text in one.unread]


def _some_services(cluster: Cluster, options: ExportOptions) -> Chosen:
    chosen = choose_services(cluster, options)
    if not chosen.selected:
        raise KnopsError(f"No Service is selected at {cluster.title}", "check namespaces, names and the context")
    return chosen


def choose_services(cluster: Cluster, options: ExportOptions, may_be_absent: bool = False) -> Chosen:
    options = options.with_namespaces(cluster.namespace)
    selection = options.selection
    cluster.require_knative()
    services = services_in(cluster, selection.namespaces or [""])
    if not may_be_absent:
        where = f"namespace {', '.join(selection.namespaces)}" if selection.namespaces else "any namespace"
        choose(Bundle(list(map(stub, services.values()))), selection, f"{where} at {cluster.title}")
    selected = {key for key, obj in services.items() if selection.covers_object(obj)}
    known = {name for key in services for name in (key.name, key.title)}
    absent = [name for name in selection.names if name not in known and not is_glob(name)]
    if selection.with_dependencies and selected:
        selected |= _callees(cluster, options, selected)
        services |= services_in(cluster, {key.namespace for key in selected - services.keys()})
    return Chosen(services, selected & services.keys(), absent)


def _callees(cluster: Cluster, options: ExportOptions, callers: set[Key]) -> set[Key]:
    names, reads = [key.title for key in callers], frozenset({category(api.CONFIG_MAP.key("", ""))})
    selection = replace(options.selection, names=names, include=reads, include_kinds=())
    bundle = collect(cluster, replace(options, selection=selection, takes_account=False)).bundle
    return {workload.key for workload in bundle.workloads}


def services_in(cluster: Cluster, namespaces: Iterable[str]) -> dict[Key, Object]:
    listed = Lister(cluster).objects((api.SERVICE, namespace, Need.ESSENTIAL) for namespace in namespaces)
    return {key_of(obj): obj for obj in listed}


def side(
    cluster: Cluster, role: str, services: dict[Key, Object], namespaces: Collection[str], taken: Selection
) -> Side:
    """Reads one cluster. What taken does not cover is read only if we may, to tell who gets which events."""
    lister = Lister(cluster)
    discovery = Discovery(lister)
    needs = {kind: _need_of(kind, taken) for kind in (*discovery.eventing, api.DOMAIN_MAPPING)}
    # A fail-over must find what is dormant, whether or not include_kinds names its kind.
    needs |= dict.fromkeys(discovery.with_switch, Need.FOR_ADVICE)
    needs |= dict.fromkeys([*_named(discovery, taken), api.CONFIG_MAP], Need.ESSENTIAL)
    # A forwarder must serve every domain of its Service.
    needs |= {api.DOMAIN_MAPPING: Need.ESSENTIAL} if role == SOURCE else {}
    wanted = [(kind, namespace, need) for kind, need in needs.items() for namespace in namespaces]
    found = lister.objects(wanted, selector=_NOT_OF_A_REVISION)
    records = {key_of(held): obj for obj in filter(dormancy.is_record, found) if (held := dormancy.held_in(obj))}
    objects = {key_of(obj): obj for obj in found if handler_of(key_of(obj)).is_portable(obj)}
    served = {(kind.group, kind.name): kind for kind in needs}
    for key, record in records.items():
        if key[:2] not in served and (
            kind := cluster.find_kind((dormancy.held_in(record) or {})["apiVersion"], key.kind)
        ):
            served[key[:2]] = kind
    kinds = {key: served[key[:2]] for key in (*objects, *records) if key[:2] in served}
    records = {key: record for key, record in records.items() if key in kinds}
    # Without these, a database would pass for a worker, and be switched off.
    homes = {key.namespace for key in (*objects, *records) if api.keeps_pods(key)}
    in_front = lister.objects(((api.CORE_SERVICE, name, Need.ESSENTIAL) for name in homes), selector=_NOT_OF_A_REVISION)
    title, unread = f"the {cluster.role}", tuple(lister.warnings)
    return Side(role, title, cluster.kubectl, services, objects, records, kinds, unread, tuple(in_front))


def _need_of(kind: Kind, taken: Selection) -> Need:
    key = kind.key("", "")
    handler = handler_of(key)
    if taken.include is not None and category(key) not in taken.include:
        return Need.FOR_ADVICE
    return Need.ASKED_FOR if handler.include else Need.WELCOME


def _named(discovery: Discovery, taken: Selection) -> list[Kind]:
    """Returns the kinds of include_kinds. A cluster that lacks one has nothing of it to switch."""
    kinds = []
    for word in taken.include_kinds:
        try:
            kinds.append(discovery.named(word))
        except KnopsError as error:
            if isinstance(error, ApiError):
                raise
    return [kind for kind in kinds if not handler_of(kind.key("", "")).holds_secrets]


def paired(source: Side, selected: Iterable[Key], params: Object) -> Sides:
    """Returns the source alone, with the name that each of its objects has at the target."""
    moves = Moves(source.bundle, params, "")
    new_keys = {key: moves.key(key) for key in (*source.services, *source.awake)}
    return Sides(source, None, frozenset(new_keys[key] for key in selected), new_keys)


def at_target(options: ExportOptions, params: Object) -> ExportOptions:
    """Returns the selection under the target's names, for Services that the source cannot show."""
    moves, selection = Moves(Bundle(), params, ""), options.selection

    def namespace(old: str) -> str:
        return moves.namespaces.first(old, "*") or old

    def name(old: str) -> str:
        home, slash, own = old.rpartition("/")
        spellings = [f"{place}/{own}" for place in ([home] if home else selection.namespaces)]
        return (namespace(home) if slash else "") + slash + (moves.names.first(*spellings, own) or own)

    names, exclude = (list(map(name, words)) for words in (selection.names, selection.exclude))
    namespaces = list(dict.fromkeys(map(namespace, selection.namespaces)))
    return replace(options, selection=replace(selection, namespaces=namespaces, names=names, exclude=exclude))


def as_imported(run: Run) -> Selection:
    """Returns the selection of a cut-over and its rollback, which hand over only what the import takes along."""
    options = ExportOptions.from_params(run.params)
    return replace(options.selection, include=options.include)
