# SPDX-License-Identifier: GPL-3.0-or-later
"""The one answer to "what does this object use?", for the export, the order of writes, deletion and the assessment."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from .._core.bundle import Bundle, Workload
from .._core.objects import Key, Object, key_of
from .._kinds import api, conventions, handler_of, include_word, is_unknown, urls
from .._kinds.conventions import is_service
from .._kinds.route import ALWAYS
from . import edges


class Selectors:
    """Objects that apply to others by a selector or as their subject: SinkBindings and EventPolicies."""

    def __init__(self, objects: Iterable[Object] = ()) -> None:
        self._by_place: dict[tuple[str, str | None], list[Object]] = defaultdict(list)
        for obj in objects:
            self.add(obj)

    def add(self, obj: Object) -> None:
        key = key_of(obj)
        self._by_place[key.namespace, handler_of(key).selected_name(obj)].append(obj)

    def selecting(self, other: Object) -> list[Key]:
        key = key_of(other)
        candidates = [obj for name in (key.name, None) for obj in self._by_place.get((key.namespace, name), [])]
        return [key_of(obj) for obj in candidates if handler_of(key_of(obj)).selects(obj, other)]


class Graph:
    """Workloads and objects, and the references between them. A reference may name what the graph does not hold."""

    def __init__(self, objects: Iterable[Object] = (), workloads: Iterable[Workload] = ()) -> None:
        self.objects: dict[Key, Object] = {}
        self.workloads: dict[Key, Workload] = {}
        self._uses: dict[Key, list[Key]] = {}
        self._sends_to: dict[Key, list[Key]] = {}
        self._workloads_at: dict[Key, list[Key]] = defaultdict(list)
        # By address, the objects that point at it.
        self._pointers: dict[Key, list[Key]] = defaultdict(list)
        # What feeds a Broker, a Channel or a flow, and what subscribes to it.
        self._neighbours: dict[Key, list[Key]] = defaultdict(list)
        self._selectors = Selectors()
        self._by_name: dict[tuple[str, str], list[Key]] = defaultdict(list)
        self.add(objects)
        for workload in workloads:
            self._add_workload(workload)

    def add(self, objects: Iterable[Object]) -> None:
        for obj in objects:
            key, handler = key_of(obj), handler_of(key_of(obj))
            self.objects[key], self._uses[key], self._sends_to[key] = obj, edges.needs(obj), edges.points_at(obj)
            self._by_name[key.namespace, key.name].append(key)
            for target in self._sends_to[key]:
                self._pointers[target].append(key)
            if handler.has_selector:
                self._selectors.add(obj)
            elif include_word(obj) == "eventing":
                for other in filter(None, (*self._sends_to[key], handler.subscribes_to(obj))):
                    self._neighbours[other].append(key)

    def _add_workload(self, workload: Workload) -> None:
        key = workload.key
        # Reading every pod spec is the costly part, and an export asks several times.
        if self.workloads.get(key) is workload:
            return
        self.workloads[key] = workload
        self._uses[key], self._sends_to[key] = [use.key for use in edges.pod_uses(workload)], edges.sends_to(workload)
        for address in edges.pointed_at_as(workload):
            if key not in self._workloads_at[address]:
                self._workloads_at[address].append(key)

    def uses(self, key: Key) -> list[Key]:
        """What it cannot work without, and what therefore comes along with it."""
        return list(map(self.resolved, self._uses.get(key, [])))

    def sends_to(self, key: Key) -> list[Key]:
        """The addresses to which it sends requests or events."""
        return list(map(self.resolved, self._sends_to.get(key, [])))

    def may_use(self, key: Key) -> list[Key]:
        """The objects of the graph that it may refer to, by a field that we do not know."""
        node = self.workloads.get(key) or self.objects[key]
        by_word = [other for word in edges.words(node) for other in self._by_name.get((key.namespace, word), [])]
        named = [] if isinstance(node, Workload) else conventions.named_by_kind(node)
        by_kind = [other for ref in named for other in self._by_name.get(ref[2:], []) if other.kind == ref.kind]
        return sorted({*filter(_is_named_without_kind, by_word), *by_kind} - {key})

    def selected_by(self, key: Key) -> list[Key]:
        """The objects that apply to it by a selector, or as their subject."""
        return self._selectors.selecting(self.workloads[key].manifest if key in self.workloads else self.objects[key])

    def workloads_at(self, addresses: Iterable[Key]) -> list[Key]:
        return [key for address in addresses for key in self._workloads_at.get(address, [])]

    def resolved(self, key: Key) -> Key:
        """A Channel's URL does not say of which kind the Channel is."""
        if key.kind != urls.ANY_CHANNEL or key in self.objects:
            return key
        return next((k for k in self.objects if k.kind.endswith(key.kind) and k._replace(kind=key.kind) == key), key)

    def belonging(self, workloads: Iterable[Workload], roots: Iterable[Key] = ()) -> list[Key]:
        """What belongs with these workloads and objects, whether the graph holds it or not."""
        queue, own = list(roots), set()
        for workload in workloads:
            own.update(edges.addresses(workload))
            queue += self._around(workload)
        found: set[Key] = set()
        while queue:
            added = self._add_with_needs(queue, found)
            neighbours = {other for key in added for other in self._neighbours.get(key, [])} - found
            queue = [key for key in neighbours if not self._leads_elsewhere(key, found, own)]
        return sorted(found)

    def objects_with(self, workloads: Iterable[Workload], roots: Iterable[Key] = ()) -> list[Object]:
        return [self.objects[key] for key in self.belonging(workloads, roots) if key in self.objects]

    def _around(self, workload: Workload) -> list[Key]:
        self._add_workload(workload)
        key = workload.key
        pointers = [pointer for address in edges.pointed_at_as(workload) for pointer in self._pointers.get(address, [])]
        return [*self._uses[key], *self._sends_to[key], *pointers, *self.selected_by(key)]

    def _add_with_needs(self, queue: list[Key], found: set[Key]) -> list[Key]:
        added = []
        while queue:
            key = self.resolved(queue.pop())
            if key in found:
                continue
            found.add(key)
            added.append(key)
            if key in self.objects:
                queue += [*self._uses[key], *self.selected_by(key)]
            if handler_of(key).include == ALWAYS:
                queue += [*self._pointers.get(key, []), *self._pointers.get(Key("", "Service", *key[2:]), [])]
        return added

    def _leads_elsewhere(self, start: Key, found: set[Key], own: set[Key]) -> bool:
        """Whether its events go to a Service that is not taken. Then it moves when that Service does."""
        seen, queue = {start}, [start]
        while queue:
            for target in self._sends_to.get(queue.pop(), []):
                if target in found or target in own or target in seen:
                    continue
                if is_service(target):
                    return True
                seen.add(target)
                queue.append(target)
        return False


def _is_named_without_kind(key: Key) -> bool:
    return is_unknown(key) or any(kind.has(key) for kind in api.CORE.values())


def still_needed(bundle: Bundle, remaining: Iterable[Workload]) -> set[Key]:
    """The keys of what is worth restoring when only some of the bundle's workloads are.

    That is what belongs with those, and what belongs with no workload at all, since include_kinds asked for it.
    """
    graph = Graph(bundle.objects)
    tied = set(graph.belonging(bundle.workloads))
    return set(graph.belonging(remaining, graph.objects.keys() - tied))
