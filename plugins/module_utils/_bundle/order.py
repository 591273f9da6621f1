# SPDX-License-Identifier: GPL-3.0-or-later
"""What is written before what."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from .._kinds import handler_of, helm, include_word, owners, pods
from .._kinds.sink_binding import is_sink_binding
from .._model.bundle import Bundle, Workload
from .._model.objects import SERVING_GROUP, Key, Object, key_of
from . import uses
from .calls import calls


@dataclass(frozen=True)
class Dependencies:
    """By the key of each workload and object. Only keys of the bundle are named, and a cycle does not block."""

    # It is written after these, and not at all where one of them fails.
    needs: dict[Key, list[Key]] = field(default_factory=dict)
    # It is written after these, whatever becomes of them.
    follows: dict[Key, list[Key]] = field(default_factory=dict)


def dependencies(bundle: Bundle) -> Dependencies:
    """The rules stand by their weight: of those that form a cycle, the last one gives way."""
    objects = {key_of(obj): obj for obj in bundle.objects}
    graph = _Graph([*objects, *(workload.key for workload in bundle.workloads)])
    walls = _by_namespace([key for key in objects if handler_of(key).is_wall])
    backends = _by_namespace([key for key, obj in objects.items() if include_word(obj) is None])
    bindings = [key for key in objects if is_sink_binding(key)]
    selectors = uses.Selectors(objects[key] for key in bindings)
    makers = uses.made_from(bundle.objects)
    behind = _workloads_by_address(bundle.workloads)

    for workload in bundle.workloads:
        used = [makers.get(use.key, use.key) for use in uses.pod_uses(workload)]
        graph.needs(workload.key, [*_for_pods(workload, objects), *used, *walls[workload.namespace]])
    for key, obj in objects.items():
        graph.needs(key, [*uses.needs(obj), *uses.points_at(obj)])
        if any(pods.pod_specs(obj.get("spec"))):
            graph.needs(key, walls[key.namespace])
    for binding in bindings:
        graph.needs(binding, [workload for sink in uses.points_at(objects[binding]) for workload in behind[sink]])
    # A Revision cannot change, so the sink's address must be known before it is made.
    for workload in bundle.workloads:
        graph.follows(workload.key, selectors.selecting(workload.manifest))
    for key, obj in objects.items():
        if include_word(obj):
            graph.needs(key, [workload for address in uses.points_at(obj) for workload in behind[address]])
    for workload in bundle.workloads:
        graph.follows(workload.key, backends[workload.namespace])
    for caller, callees in calls(bundle).items():
        graph.follows(caller, callees)
    for key, obj in objects.items():
        graph.follows(key, [Key(SERVING_GROUP, "Service", key.namespace, ref["name"]) for ref in owners.noted(obj)])
    return graph.result


def _for_pods(workload: Workload, objects: dict[Key, Object]) -> list[Key]:
    direct = [use.key for use in uses.pod_uses(workload) if use.key in objects]
    return [*direct, *(key for used in direct for key in uses.needs(objects[used]))]


def _by_namespace(keys: list[Key]) -> dict[str, list[Key]]:
    found = defaultdict(list)
    for key in keys:
        found[key.namespace].append(key)
    return found


def _workloads_by_address(workloads: list[Workload]) -> dict[Key, list[Key]]:
    found = defaultdict(list)
    for workload in workloads:
        for address in filter(None, (*uses.addresses(workload), helm.release_of(workload.manifest))):
            found[address].append(workload.key)
    return found


class _Graph:
    """Takes only edges between its own keys, each once, and none that would close a cycle."""

    def __init__(self, keys: list[Key]) -> None:
        self.result = Dependencies({key: [] for key in keys}, {key: [] for key in keys})
        self._before: dict[Key, set[Key]] = {key: set() for key in keys}
        self._awaited: set[Key] = set()

    def needs(self, key: Key, others: list[Key]) -> None:
        self.result.needs[key] += [other for other in others if self._add(key, other)]

    def follows(self, key: Key, others: list[Key]) -> None:
        self.result.follows[key] += [other for other in others if self._add(key, other)]

    def _add(self, key: Key, other: Key) -> bool:
        if other not in self._before or other in self._before[key] or self._waits_for(other, key):
            return False
        self._before[key].add(other)
        self._awaited.add(other)
        return True

    def _waits_for(self, start: Key, key: Key) -> bool:
        seen, queue = {start}, [start]
        while queue and key in self._awaited and key not in seen:
            earlier = self._before[queue.pop()] - seen
            seen |= earlier
            queue += earlier
        return key in seen
