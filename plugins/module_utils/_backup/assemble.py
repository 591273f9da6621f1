# SPDX-License-Identifier: GPL-3.0-or-later
"""Group raw Kubernetes objects, from a cluster or from another tool's file, into a Bundle."""

from __future__ import annotations

from collections.abc import Iterable

from .._core import names
from .._core.bundle import Bundle, Workload
from .._core.objects import SERVING, SERVING_GROUP, Object, configuration_of, controller, dig, key_of, label
from .._core.parts import ServiceParts, private_addresses
from .._core.traffic import with_traffic
from .._kinds import handler_of, is_private_address
from .._kinds.conventions import is_knative_service
from .._kinds.sink_binding import is_sink_binding, names_a_sink, without_sink
from .._references import graph
from . import clean, dormancy, history, shifted

_Name = tuple[str, str]
_PARTS = ("Service", "Configuration", "Route", "Revision")


def assemble(objects: Iterable[Object]) -> Bundle:
    bundle = Bundle()
    serving: dict[str, dict[_Name, Object]] = {kind: {} for kind in _PARTS}
    private: set[_Name] = set()
    bindings = graph.Selectors()
    for obj in objects:
        key = key_of(obj)
        if is_sink_binding(key):
            bindings.add(obj)
        if key.group == SERVING_GROUP and key.kind in serving:
            serving[key.kind][key.namespace, key.name] = {**obj, "apiVersion": SERVING}
        elif (key.group, key.kind) == ("", "Namespace"):
            add_namespace(bundle, obj)
        elif (key.group, key.kind) == ("", "Service") and is_private_address(obj):
            private.add((key.namespace, key.name))
        elif handler_of(key).is_portable(obj):
            bundle.objects.append(clean.manifest(dormancy.awake(obj)))

    for parts in _grouped(serving, bundle.warnings):
        workload = _workload(shifted.seen_through(parts), private, bundle.warnings)
        if percent := shifted.percent(parts.service):
            bundle.shifted[workload.key] = percent
        if bindings.selecting(workload.manifest):
            _unbind(workload)
        bundle.workloads.append(workload)
    for name, route in serving["Route"].items():
        if name not in serving["Service"] or (controller(route) and not _owned_by_service(route)):
            _add_route(bundle, route, private)
    bundle.sort()
    return bundle


def add_namespace(bundle: Bundle, obj: Object) -> None:
    name = key_of(obj).name
    bundle.namespaces[name], annotations = clean.namespace_metadata(obj)
    if annotations:
        bundle.namespace_annotations[name] = annotations


def _workload(parts: ServiceParts, private: set[_Name], warnings: list[str]) -> Workload:
    raw = parts.service_or_configuration or {}
    workload = history.workload(parts, warnings)
    workload.url = dig(raw, "status", "url") or ""
    workload.private_tags = _private_tags(parts.route or raw, private)
    if parts.is_rolling_out:
        leaving = with_traffic(parts.served).keys() - with_traffic(workload.traffic).keys()
        for revision in workload.revisions:
            revision.still_serving = revision.name in leaving
    if _owned_by_service(raw):
        warnings.append(f"{workload.key}: the Service that owned it is not there, so it stands alone.")
    elif owner := controller(raw):
        workload.owner = {field: str(owner.get(field, "")) for field in ("apiVersion", "kind", "name")}
    return workload


def _add_route(bundle: Bundle, route: Object, private: set[_Name]) -> None:
    """One that no Service owns."""
    key, is_local = key_of(route), "" in private_addresses(route)
    if not is_local and (tags := _private_tags(route, private)):
        bundle.warnings.append(
            f"Left out {key}: its tag {tags[0]!r} is private by a label on a core Service, "
            "and a copy would be public. Make that Route by hand."
        )
        return
    manifest = clean.manifest(route)
    if is_local and not label(route, names.VISIBILITY):
        manifest["metadata"].setdefault("labels", {})[names.VISIBILITY] = "cluster-local"
        bundle.warnings.append(
            f"{key} is cluster-local at the source with no label of its own, so its copy gets the label "
            f"{names.VISIBILITY}. To publish it, remove that label with patches."
        )
    bundle.objects.append(manifest)


def _owned_by_service(obj: Object) -> bool:
    return is_knative_service(controller(obj) or {})


def _grouped(serving: dict[str, dict[_Name, Object]], warnings: list[str]) -> list[ServiceParts]:
    services, configurations, routes, revisions = (serving[kind] for kind in _PARTS)
    authored = configurations | services
    named_by = {
        (place[0], mentioned): place
        for place, obj in authored.items()
        for mentioned in (
            dig(obj, "spec", "template", "metadata", "name"),
            *(target.get("revisionName") for target in dig(obj, "spec", "traffic") or []),
        )
    }
    own: dict[_Name, dict[str, Object]] = {place: {} for place in authored}
    for (namespace, name), revision in revisions.items():
        configuration = configuration_of(revision)
        home = (namespace, configuration) if configuration else named_by.get((namespace, name))
        if home and home in own:
            own[home][name] = revision
        else:
            warnings.append(f"Left out {key_of(revision)}: its Service or Configuration is not there.")
    return [
        ServiceParts(services.get(at), configurations.get(at), routes.get(at) if at in services else None, own[at])
        for at in authored
    ]


def _private_tags(route: Object, labelled: set[_Name]) -> list[str]:
    local = private_addresses(route)
    # Beside a public main address the URL is proof enough, also where core Services could not be read.
    beside_public = "" not in local and bool(dig(route, "status", "url"))
    namespace = key_of(route).namespace
    return sorted(tag for tag, service in local.items() if beside_public or (namespace, service) in labelled)


def _unbind(workload: Workload) -> None:
    # Manifests that were never applied have no sink anywhere, and tell nothing.
    was_injected = names_a_sink(workload.template["spec"])
    workload.sink_bound = True
    workload.template["spec"] = without_sink(workload.template["spec"])
    for revision in workload.revisions:
        is_older = revision.name != workload.latest_created
        revision.without_sink = was_injected and is_older and not names_a_sink(revision.spec)
        revision.spec = without_sink(revision.spec)
