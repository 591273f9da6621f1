# SPDX-License-Identifier: GPL-3.0-or-later
"""Group raw Kubernetes objects, from a cluster or from another tool's file, into a Bundle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from .._model import names
from .._model.bundle import Bundle, Workload
from .._model.objects import SERVING, Key, Object, containers, controller, dig, key_of
from . import clean, history, uses
from .history import Family

_Name = tuple[str, str]
_PARTS = ("Service", "Configuration", "Route", "Revision")


def assemble(objects: Iterable[Object]) -> Bundle:
    bundle = Bundle()
    parts: dict[str, dict[_Name, Object]] = {kind: {} for kind in _PARTS}
    private: set[_Name] = set()
    bindings: dict[str, list[Object]] = defaultdict(list)
    for obj in objects:
        key = key_of(obj)
        if key.kind == "SinkBinding":
            bindings[key.namespace].append(obj)
        if key.group == uses.SERVING_GROUP and key.kind in parts:
            parts[key.kind][key.namespace, key.name] = {**obj, "apiVersion": SERVING}
        elif key.kind == "Namespace":
            bundle.namespaces[key.name] = clean.labels_of(obj)
        elif key.kind == "Service":
            private.update([(key.namespace, key.name)] if uses.is_private_address(obj) else [])
        elif is_portable(obj, key):
            bundle.objects.append(clean.manifest(obj))

    for family in _families(parts, bundle):
        workload = history.workload(family, bundle.warnings)
        workload.url = dig(family.head, "status", "url") or ""
        workload.private_tags = _private_tags(family.route or family.head, private)
        if (owner := controller(family.head)) and not _owned_by_service(family.head):
            workload.owner = {field: str(owner.get(field, "")) for field in ("apiVersion", "kind", "name")}
        if _owned_by_service(family.head):
            bundle.warnings.append(f"{workload.key}: the Service that owned it is not there, so it stands alone.")
        if any(uses.binds(binding, workload) for binding in bindings.get(workload.namespace, [])):
            _unbind(workload)
        bundle.workloads.append(workload)
    for name, route in parts["Route"].items():
        if name in parts["Service"] and (_owned_by_service(route) or not controller(route)):
            continue
        if tags := _private_tags(route, private):
            bundle.warnings.append(
                f"Left out {key_of(route)}: its tag {tags[0]!r} is private by a label on a core Service, "
                "and a copy would be public. Make that Route by hand."
            )
        else:
            bundle.objects.append(clean.manifest(route))
    bundle.sort()
    return bundle


def is_portable(obj: Object, key: Key) -> bool:
    if key.kind == "Secret":
        return obj.get("type") != "kubernetes.io/service-account-token"
    # What an Eventing controller made, such as a Trigger's Subscription, it makes again.
    return uses.category(key) != "eventing" or not controller(obj)


def _owned_by_service(obj: Object) -> bool:
    owner = controller(obj) or {}
    return owner.get("kind") == "Service" and str(owner.get("apiVersion")).startswith(uses.SERVING_GROUP)


def configuration_of(revision: Object) -> str | None:
    owners = [ref for ref in revision["metadata"].get("ownerReferences") or [] if ref.get("kind") == "Configuration"]
    labels = revision["metadata"].get("labels") or {}
    name: str | None = owners[0].get("name") if owners else labels.get(names.CONFIGURATION) or labels.get(names.SERVICE)
    return name


def _families(parts: dict[str, dict[_Name, Object]], bundle: Bundle) -> list[Family]:
    families = {name: Family(obj, obj) for name, obj in parts["Configuration"].items()}
    for place, service in parts["Service"].items():
        families[place] = Family(service, parts["Configuration"].get(place), parts["Route"].get(place))
    named_by = {
        (namespace, mentioned): family
        for (namespace, _name), family in families.items()
        for mentioned in (
            dig(family.head, "spec", "template", "metadata", "name"),
            *(target.get("revisionName") for target in dig(family.head, "spec", "traffic") or []),
        )
    }
    for (namespace, name), revision in parts["Revision"].items():
        configuration = configuration_of(revision)
        home = families.get((namespace, configuration)) if configuration else named_by.get((namespace, name))
        if home:
            home.revisions.append(revision)
        else:
            bundle.warnings.append(f"Left out {key_of(revision)}: its Service or Configuration is not there.")
    return list(families.values())


def private_addresses(route: Object) -> dict[str, str]:
    """For each tag whose address is cluster-local, its core Service's name. The untagged address is ""."""
    urls = {target["tag"]: target.get("url") for target in dig(route, "status", "traffic") or [] if target.get("tag")}
    hosts = {
        tag: str(url).partition("://")[2].split(".") for tag, url in {**urls, "": dig(route, "status", "url")}.items()
    }
    return {tag: host[0] for tag, host in hosts.items() if host[2:3] == ["svc"]}


def _private_tags(route: Object, labelled: set[_Name]) -> list[str]:
    local = private_addresses(route)
    # Beside a public main address the URL is proof enough, also where core Services could not be read.
    beside_public = "" not in local and bool(dig(route, "status", "url"))
    namespace = key_of(route).namespace
    return sorted(tag for tag, service in local.items() if beside_public or (namespace, service) in labelled)


def _unbind(workload: Workload) -> None:
    workload.sink_bound = True
    workload.template["spec"] = clean.without_sink(workload.template["spec"])
    for revision in workload.revisions:
        revision.spec = clean.without_sink(revision.spec)


def names_a_sink(workload: Workload) -> bool:
    env = [variable for container in containers(workload.template["spec"]) for variable in container.get("env") or []]
    return any(variable.get("name") == "K_SINK" for variable in env)
