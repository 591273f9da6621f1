# SPDX-License-Identifier: GPL-3.0-or-later
"""What one workload or object refers to. graph.py joins these, and answers for all of them together."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.bundle import Workload
from .._core.objects import SERVING_GROUP, Key, Object, containers, content, key_of
from .._kinds import conventions, handler_of, helm, include_word, urls
from .._kinds.conventions import is_service
from .._kinds.pods import Use, references
from .._kinds.sink_binding import is_sink_binding

# Labels and selectors often hold the name of an application, and refer to nothing by it.
_NO_NAMES = ("labels", "matchLabels", "selector")


def pod_specs(workload: Workload) -> list[Object]:
    return [workload.template["spec"], *(revision.spec for revision in workload.revisions)]


def pod_uses(workload: Workload) -> list[Use]:
    return list(dict.fromkeys(use for pod in pod_specs(workload) for use in references(pod, workload.namespace)))


def points_at(obj: Object) -> list[Key]:
    """Where a Route, a DomainMapping or an Eventing object sends its requests."""
    return handler_of(key_of(obj)).points_at(obj)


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


def pointed_at_as(workload: Workload) -> list[Key]:
    """Its addresses, and the Helm release at which the Secrets with that release's record point."""
    return list(filter(None, (*addresses(workload), helm.release_of(workload.manifest))))


def words(node: Workload | Object) -> set[str]:
    """Every string in it that might be the name of another object, alone or as NAMESPACE/NAME."""
    obj = node.manifest if isinstance(node, Workload) else node
    parts = [pod_specs(node)] if isinstance(node, Workload) else [content(obj), obj.get("status")]
    found = conventions.texts([*parts, obj["metadata"].get("annotations")], _NO_NAMES)
    return {holder[place].strip().removeprefix(key_of(obj).namespace + "/") for holder, place, _field in found}


def without_made(objects: list[Object]) -> list[Object]:
    """Without the Secrets that others of these objects make. A copy would be in its maker's way."""
    made = made_from(objects)
    return [obj for obj in objects if key_of(obj) not in made]
