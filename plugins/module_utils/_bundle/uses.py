# SPDX-License-Identifier: GPL-3.0-or-later
"""Which objects belong with a Service: those that its pods use, those that point at it, and what these need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from .._kinds import handler_of, helm, include_word, listed_kinds, urls
from .._kinds.pods import Use, references
from .._kinds.route import ALWAYS
from .._kinds.sink_binding import is_sink_binding
from .._model import names
from .._model.bundle import Bundle, Workload
from .._model.objects import SERVING_GROUP, Key, Object, containers, dig, key_of

__all__ = ["SERVING_GROUP", "Use", "references"]

# The kinds that pods use, and the word of the option "include" for each.
POD_KINDS = {
    kind: handler.include for (group, kind), handler in listed_kinds().items() if not group and handler.include
}


def is_ours(obj: Object) -> bool:
    """Whether a backup holds this kind of object, or learns from it, without include_kinds."""
    group, kind = str(obj.get("apiVersion")).rpartition("/")[0], str(obj.get("kind"))
    if group == "" and kind in ("Namespace", "Service"):
        return kind == "Namespace" or is_private_address(obj)
    if group == SERVING_GROUP and kind in ("Service", "Configuration", "Revision"):
        return True
    return include_word({**obj, "apiVersion": f"{group}/v1", "kind": kind, "metadata": {"name": ""}}) is not None


def is_private_address(core_service: Object) -> bool:
    return all(dig(core_service, "metadata", "labels", label) for label in (names.ROUTE, names.VISIBILITY))


def category(key: Key) -> str:
    """The word of the option "include" for something that a Service or Eventing refers to."""
    return handler_of(key).include or "eventing"


def pod_specs(workload: Workload) -> list[Object]:
    return [workload.template["spec"], *(revision.spec for revision in workload.revisions)]


def pod_uses(workload: Workload) -> list[Use]:
    return list(dict.fromkeys(use for pod in pod_specs(workload) for use in references(pod, workload.namespace)))


def points_at(obj: Object) -> list[Key]:
    """Where a Route, a DomainMapping or an Eventing object sends its requests."""
    return handler_of(key_of(obj)).points_at(obj)


def is_service(key: Key) -> bool:
    """Whether this is a part of a Knative Service, or a core Service, which may stand for one."""
    return key.group == SERVING_GROUP or (key.group, key.kind) == ("", "Service")


def needs(obj: Object) -> list[Key]:
    """The objects that come along with this one. The Services that it points at do not."""
    handler = handler_of(key_of(obj))
    found = handler.needs(obj)
    if include_word(obj) == "eventing":
        found = [*found, *(sink for sink in handler.points_at(obj) if sink.group and not is_service(sink))]
    return [*found, source] if (source := handler.subscribes_to(obj)) else found


def made_from(objects: Iterable[Object]) -> dict[Key, Key]:
    """The Secrets that the target's operators make from these objects, each with its object."""
    return {made: key_of(obj) for obj in objects for made in handler_of(key_of(obj)).makes(obj)}


def binds(binding: Object, workload: Workload) -> bool:
    """Whether a SinkBinding injects into this workload."""
    key = key_of(binding)
    return is_sink_binding(key) and handler_of(key).selects(binding, workload.manifest)


def hosts(workload: Workload) -> list[str]:
    """The names of the core Services that its Route makes."""
    tags = [target["tag"] for target in workload.targets if target.get("tag")]
    return [workload.name, *(f"{tag}-{workload.name}" for tag in tags)] if workload.kind == "Service" else []


def addresses(workload: Workload) -> list[Key]:
    """Every key under which another object may point at this workload."""
    kinds = ("Service", "Route", "Configuration") if workload.kind == "Service" else ("Configuration",)
    return [
        *(Key(SERVING_GROUP, kind, workload.namespace, workload.name) for kind in kinds),
        *(Key(SERVING_GROUP, "Revision", workload.namespace, revision.name) for revision in workload.revisions),
        *(Key("", "Service", workload.namespace, host) for host in hosts(workload)),
    ]


def sends_to(workload: Workload) -> list[Key]:
    """The Brokers and sinks whose addresses stand in its env."""
    env = (variable for pod in pod_specs(workload) for c in containers(pod) for variable in c.get("env") or [])
    found = (urls.SHARED_ADDRESS.search(variable.get("value") or "") for variable in env)
    return [urls.shared_addressee(address) for address in found if address]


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


class Index:
    """Objects, and the references between them in both directions."""

    def __init__(self, objects: Iterable[Object] = ()) -> None:
        self.objects: dict[Key, Object] = {}
        self._needs: dict[Key, list[Key]] = {}
        self._points_at: dict[Key, list[Key]] = {}
        self._pointers: dict[Key, list[Key]] = defaultdict(list)
        # What feeds a Broker, a Channel or a flow, and what subscribes to it.
        self._neighbours: dict[Key, list[Key]] = defaultdict(list)
        self._selectors = Selectors()
        # Reading every pod spec is the costly part, and an export asks several times.
        self._used: dict[Key, tuple[Workload, list[Key]]] = {}
        self.add(objects)

    def add(self, objects: Iterable[Object]) -> None:
        for obj in objects:
            key, handler = key_of(obj), handler_of(key_of(obj))
            self.objects[key], self._needs[key], self._points_at[key] = obj, needs(obj), points_at(obj)
            for target in self._points_at[key]:
                self._pointers[target].append(key)
            if handler.has_selector:
                self._selectors.add(obj)
            elif include_word(obj) == "eventing":
                for other in filter(None, (*self._points_at[key], handler.subscribes_to(obj))):
                    self._neighbours[other].append(key)

    def keys(self, workloads: Iterable[Workload], roots: Iterable[Key] = ()) -> list[Key]:
        """What belongs with these workloads and objects, whether the index holds it or not."""
        queue, own = list(roots), set()
        for workload in workloads:
            own.update(addresses(workload))
            queue += self._around(workload)
        found: set[Key] = set()
        while queue:
            added = self._add_with_needs(queue, found)
            neighbours = {other for key in added for other in self._neighbours.get(key, [])} - found
            queue = [key for key in neighbours if not self._leads_elsewhere(key, found, own)]
        return sorted(found)

    def related(self, workloads: Iterable[Workload], roots: Iterable[Key] = ()) -> list[Object]:
        return [self.objects[key] for key in self.keys(workloads, roots) if key in self.objects]

    def _around(self, workload: Workload) -> list[Key]:
        known, used = self._used.get(workload.key, (None, []))
        if known is not workload:
            used = [*(use.key for use in pod_uses(workload)), *sends_to(workload)]
            self._used[workload.key] = workload, used
        pointed_at = filter(None, (*addresses(workload), helm.release_of(workload.manifest)))
        pointers = [key for address in pointed_at for key in self._pointers.get(address, [])]
        return [*used, *pointers, *self._selectors.selecting(workload.manifest)]

    def _add_with_needs(self, queue: list[Key], found: set[Key]) -> list[Key]:
        added = []
        while queue:
            key = self._resolved(queue.pop())
            if key in found:
                continue
            found.add(key)
            added.append(key)
            if key in self.objects:
                queue += [*self._needs[key], *self._selectors.selecting(self.objects[key])]
            if handler_of(key).include == ALWAYS:
                queue += [*self._pointers.get(key, []), *self._pointers.get(Key("", "Service", *key[2:]), [])]
        return added

    def _resolved(self, key: Key) -> Key:
        """A Channel's URL does not say of which kind the Channel is."""
        if key.kind != urls.ANY_CHANNEL or key in self.objects:
            return key
        alike = (k for k in self.objects if k.kind.endswith("Channel") and k._replace(kind=key.kind) == key)
        return next(alike, key)

    def _leads_elsewhere(self, start: Key, found: set[Key], own: set[Key]) -> bool:
        """Whether its events go to a Service that is not taken. Then it moves when that Service does."""
        seen, queue = {start}, [start]
        while queue:
            for target in self._points_at.get(queue.pop(), []):
                if target in found or target in own or target in seen:
                    continue
                if is_service(target):
                    return True
                seen.add(target)
                queue.append(target)
        return False


def related(workloads: Iterable[Workload], objects: Iterable[Object]) -> list[Object]:
    return Index(objects).related(workloads)


def still_needed(bundle: Bundle, remaining: Iterable[Workload]) -> set[Key]:
    """The keys of what is worth restoring when only some of the bundle's workloads are.

    That is what belongs with those, and what belongs with no workload at all, since include_kinds asked for it.
    """
    index = Index(bundle.objects)
    tied = set(index.keys(bundle.workloads))
    return set(index.keys(remaining, index.objects.keys() - tied))
