# SPDX-License-Identifier: GPL-3.0-or-later
"""Protects a target that is in use, by the marks on its own Services.

| The namespace is                      | Whose state counts | An import may | A deletion may |
| copied, or a standby                  | the source's       | change it     | go ahead       |
| moving: some requests are forwarded   | the source's       | change it     | not            |
| moved or activated, or it forwards    | the target's       | not           | not            |
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from .._backup import clean, shifted, sources
from .._backup.wanted import Wanted
from .._core import names
from .._core.lists import some
from .._core.objects import Key, Object, annotation, key_of
from .._core.problem import Effect, Problem
from .._kinds import api
from .._references.graph import Graph
from .drift import comparison
from .plan.import_plan import ImportPlan
from .target.state import TargetState
from .target.target import Target


def moved(state: TargetState) -> Iterator[Problem]:
    """A cut-over passes over these Services."""
    for key, parts in state.services.items():
        if annotation(parts.service, names.ACTIVATED):
            yield Problem(
                "has-moved", Effect.KEEPS, f"{key.title}: it has moved, so the target's state counts", key=key
            )


def kept_objects(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    """Where some Services of a namespace are live, an import changes only what belongs with the others alone."""
    wanted = plan.wanted
    namespaces = {workload.namespace for workload in wanted.bundle.workloads}
    present = [obj for name in namespaces for obj in target.cache.all(api.SERVICE, name).values()]
    live = [obj for obj in present if _is_live(obj, wanted) and key_of(obj) not in plan.services]
    if not live:
        return
    graph, coming = Graph(wanted.bundle.objects), [service.source for service in plan.services.values()]
    of_the_live = set(graph.belonging(clean.as_workload(obj, target.parts(key_of(obj))) for obj in live))
    of_the_coming = graph.belonging(coming)
    handed_over = {wanted.target_keys.get(key) for key in wanted.before_maps.dormant}
    in_use, growing = {key_of(obj).namespace for obj in live}, {workload.namespace for workload in coming}
    for key, obj in graph.objects.items():
        if key.namespace not in in_use or key in target.cluster.dormant:
            continue
        if found := plan.target.objects.get(key):
            is_theirs = key in of_the_live or key not in of_the_coming
            why = "differs from the source's" if is_theirs and comparison.of_object(obj, found).changes else None
        else:
            why = "is not there" if key in handed_over or key.namespace not in growing else None
        if why:
            cause = f"{key} {why}, and stays so, since its namespace is live at the target"
            yield Problem("has-moved", Effect.KEEPS, cause, "Deploy it to the target if it is to change", key)


def import_refusal(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    """A run that would write nothing is not refused. A Service that has failed may have done so for its changes."""
    if not (plan.changing or plan.failed or any(obj.outcome.is_write for obj in plan.objects.values())):
        return
    services = [parts.service for parts in plan.target.services.values() if parts.service]
    live = [obj for obj in services if _is_live(obj, plan.wanted)]
    yield from _refusal([obj for obj in live if shifted.forwarded(obj) or not plan.settings.is_cut_over], target)


def deletion_refusal(doomed: Collection[Key], wanted: Wanted, target: Target) -> Iterator[Problem]:
    """Nothing is deleted in a namespace that is moving or has moved, whatever is selected."""
    listed = target.cluster.lists((api.SERVICE, name) for name in {key.namespace for key in doomed})
    services = [obj for found in listed.values() for obj in found or []]
    live = [obj for obj in services if _is_live(obj, None if key_of(obj) in doomed else wanted)]
    yield from _refusal(live, target)
    if not live and (moving := [key_of(obj).title for obj in services if _is_moving(obj, wanted)]):
        cause = f"{some(moving)} gets requests that the source forwards, so nothing is deleted in its namespace"
        yield Problem("target-is-live", Effect.STOPS_RUN, cause, "Run rollback.yml first")


def marks_of(obj: Object) -> list[str]:
    """Returns what changes when a move begins to use this Service."""
    return [annotation(obj, name) for name in (names.CLAIM, names.RECEIVING, names.ACTIVATED)]


def _is_live(service: Object, wanted: Wanted | None) -> bool:
    """The mark keeps away the source that the Service has left. Its own backups, or a third cluster, are no danger."""
    coverage = wanted.before_maps.coverage if wanted else None
    is_other_source = bool(coverage and sources.is_of_another_cluster(service, coverage))
    return bool(shifted.forwarded(service) or (annotation(service, names.ACTIVATED) and not is_other_source))


def _is_moving(service: Object, wanted: Wanted) -> bool:
    """A live source knows better than the mark, which release 1.2 did not write, and a way back may have left."""
    source, key = wanted.before_maps, key_of(service)
    if wanted.source_uids and key in wanted.target_keys.values():
        return bool(annotation(service, names.CLAIM)) or key in map(wanted.target_keys.get, source.shifted)
    return bool(annotation(service, names.CLAIM) or annotation(service, names.RECEIVING))


def _refusal(live: Iterable[Object], target: Target) -> Iterator[Problem]:
    forwarding = [key_of(obj) for obj in live if shifted.forwarded(obj)]
    activated = sorted(key_of(obj) for obj in live if not shifted.forwarded(obj))
    if forwarding:
        cause = f"{some(key.title for key in forwarding)} forwards its requests from the target to another cluster"
        way_out = "Once status.yml shows that none come through, end the forwarding as docs/move.md says"
        yield Problem("target-is-live", Effect.STOPS_RUN, cause, way_out)
    if activated:
        unmark = [
            "annotate",
            api.SERVICE.resource,
            "--all",
            "--namespace",
            activated[0].namespace,
            f"{names.ACTIVATED}-",
        ]
        cause = f"{some(key.title for key in activated)} has moved to the target or was activated there"
        way_out = (
            "Stop this sync, since the target's state counts now. To fail back, import in the other direction, and run "
            "activate.yml with the two clusters swapped, as docs/standby.md says. Only if nobody uses the target any "
            f"more, run `{target.cluster.kubectl(*unmark)}`"
        )
        yield Problem("target-is-live", Effect.STOPS_RUN, cause, way_out)
