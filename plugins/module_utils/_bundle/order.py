# SPDX-License-Identifier: GPL-3.0-or-later
"""What is written before what."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._model.bundle import Bundle, Workload
from .._model.objects import Key, Object, key_of
from . import uses


@dataclass(frozen=True)
class Dependencies:
    """By the key of each workload and object. Only keys of the bundle are named, and a cycle does not block."""

    # It is written after these, and not at all where one of them fails.
    needs: dict[Key, list[Key]] = field(default_factory=dict)
    # It is written after these, whatever becomes of them.
    follows: dict[Key, list[Key]] = field(default_factory=dict)


def dependencies(bundle: Bundle) -> Dependencies:
    objects = {key_of(obj): obj for obj in bundle.objects}
    owners = {address: workload.key for workload in bundle.workloads for address in uses.addresses(workload)}
    needs = {workload.key: _for_pods(workload, objects) for workload in bundle.workloads}
    for key, obj in objects.items():
        named = [owners.get(other, other) for other in (*uses.points_at(obj), *uses.needs(obj))]
        if key.kind == "SinkBinding":
            named += [workload.key for workload in bundle.workloads if uses.binds(obj, workload)]
        needs[key] = [other for other in dict.fromkeys(named) if other in objects or other in owners]
    return Dependencies(needs)


def _for_pods(workload: Workload, objects: dict[Key, Object]) -> list[Key]:
    direct = [use.key for use in uses.pod_uses(workload) if use.key in objects]
    indirect = [key for used in direct for key in uses.needs(objects[used]) if key in objects]
    return list(dict.fromkeys([*direct, *indirect]))
