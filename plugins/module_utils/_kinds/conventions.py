# SPDX-License-Identifier: GPL-3.0-or-later
"""References in an object of any kind. Knative's and Kubernetes' conventions tell them by their fields."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Any

from .._core import names
from .._core.objects import SERVING_GROUP, Key, Object, content, controller, dig, key_of
from . import pods, urls
from .renaming import Renaming

# Free text, or the object of a pod or a claim that is still to be made.
_NO_REFERENCES = ("metadata", "ceOverrides", "attributes", "filters", "containers", "initContainers", "volumes")
# By the end of a field's name, such as tlsSecretName or passwordSecretRef: the kind that it names.
_NAME_FIELD = re.compile(r"(secret|configmap|serviceaccount|claim)name$")
_REFERENCE_FIELD = re.compile(r"(secret|configmap)(?:key)?refs?$|^imagepull(secret)s$")
_KINDS = {
    "secret": "Secret",
    "configmap": "ConfigMap",
    "serviceaccount": "ServiceAccount",
    "claim": "PersistentVolumeClaim",
}
# The fields of an Ingress and of the Gateway API's routes that name a core Service.
_BACKENDS = ("backend", "defaultBackend", "backendRefs")
_NAMESPACE_LABEL = "kubernetes.io/metadata.name"
_SERVICE_LABELS = (names.SERVICE, names.CONFIGURATION, names.ROUTE)


def is_knative_service(ref: Object) -> bool:
    return ref.get("kind") == "Service" and str(ref.get("apiVersion")).startswith(SERVING_GROUP + "/")


def is_made_by_controller(raw: Object) -> bool:
    """A Service may be named as an object's controller, but Knative would not make that object again."""
    owner = controller(raw)
    return owner is not None and not is_knative_service(owner)


def is_system_namespace(namespace: str) -> bool:
    return namespace.startswith(("knative-", "kube-", "openshift-"))


def referent(ref: object, namespace: str) -> Key | None:
    """What a reference names, if it is one."""
    if not isinstance(ref, dict) or not all(ref.get(f) and isinstance(ref[f], str) for f in ("kind", "name")):
        return None
    group = ref.get("group") or ref.get("apiGroup") or str(ref.get("apiVersion")).rpartition("/")[0]
    return Key(str(group), ref["kind"], str(ref.get("namespace") or namespace), ref["name"])


def _maps(value: Any, field: str = "") -> Iterator[tuple[str, Object]]:
    """Each map in a spec, with the name of the field that holds it."""
    if isinstance(value, dict):
        yield field, value
        for name, item in value.items():
            if name not in _NO_REFERENCES:
                yield from _maps(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _maps(item, field)


def texts(value: Any, skipped: Collection[str] = (), name: str = "") -> Iterator[tuple[Any, str | int, str]]:
    """Each string below a map or a list: what holds it, its key or index there, and the name of its field."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for place, item in items:
        field = place if isinstance(place, str) else name
        if field in skipped:
            continue
        if isinstance(item, str):
            yield value, place, field
        else:
            yield from texts(item, skipped, field)


def _kind_named_in(field: str, pattern: re.Pattern[str]) -> str | None:
    found = pattern.search(field.lower())
    return _KINDS[found[found.lastindex or 1]] if found else None


def _backend(field: str, entry: Object) -> Object | None:
    backend = entry.get("service", entry) if field in _BACKENDS else None
    is_service = isinstance(backend, dict) and backend.get("kind", "Service") == "Service" and not backend.get("group")
    return backend if is_service and isinstance(dig(backend, "name"), str) else None


def destinations(obj: Object) -> list[Key]:
    """What each "ref" and each cluster-local "uri" names."""
    namespace, found = key_of(obj).namespace, []
    for field, entry in _maps(obj.get("spec")):
        found.append(referent(entry.get("ref"), namespace))
        if isinstance(entry.get("uri"), str):
            found.append(urls.addressee(entry["uri"]))
        if backend := _backend(field, entry):
            found.append(Key("", "Service", str(backend.get("namespace") or namespace), backend["name"]))
    return list(dict.fromkeys(key for key in found if key))


def used_by(obj: Object) -> list[Key]:
    """The Secrets, ConfigMaps, ServiceAccounts and claims that it names, also for its pods."""
    namespace, spec = key_of(obj).namespace, obj.get("spec")
    found = [use.key for pod in pods.pod_specs(spec) for use in pods.references(pod, namespace)]
    for field, entry in _maps(spec):
        for name, value in entry.items():
            if isinstance(value, str) and (kind := _kind_named_in(name, _NAME_FIELD)):
                found.append(Key("", kind, namespace, value))
        if (kind := _kind_named_in(field, _REFERENCE_FIELD)) and isinstance(entry.get("name"), str):
            found.append(Key("", kind, str(entry.get("namespace") or namespace), entry["name"]))
        # Kafka's and the integrations' credentials.
        if field == "secret" and isinstance(entry.get("ref"), dict) and isinstance(entry["ref"].get("name"), str):
            found.append(Key("", "Secret", namespace, entry["ref"]["name"]))
        # Such as a Broker's config.
        if (named := referent(entry, namespace)) and not named.group and named.kind in ("ConfigMap", "Secret"):
            found.append(named)
    # What stands in Knative's own namespaces is each cluster's own.
    own = [key for key in found if key.namespace == namespace or not is_system_namespace(key.namespace)]
    return list(dict.fromkeys(key for key in own if key.name))


def named_by_kind(obj: Object) -> list[Key]:
    """What each map with a kind and a name refers to, such as an autoscaler's target. Its group may be missing."""
    return list(filter(None, (referent(entry, key_of(obj).namespace) for _field, entry in _maps(content(obj)))))


def cluster_wide(obj: Object) -> list[tuple[str, str]]:
    """The kind, in lower case, and the name of each class, volume and other object of no namespace that it needs."""
    found = [(key.kind.lower(), key.name) for key in named_by_kind(obj) if key.kind.startswith("Cluster")]
    for holder, place, field in texts(obj.get("spec"), ("metadata",)):
        if field.endswith("ClassName") or (field == "volumeName" and holder is obj["spec"]):
            found.append(
                ("persistentvolume" if field == "volumeName" else field.lower().removesuffix("name"), holder[place])
            )
    return [(kind, name) for kind, name in dict.fromkeys(found) if name]


def label_selectors(obj: Object) -> Iterator[Object]:
    """In the form with matchLabels and matchExpressions."""
    for field, entry in _maps(obj.get("spec")):
        if field in ("selector", "podSelector", "workloadSelector", "endpointSelector"):
            labels = entry.get("labels", entry)
            is_plain = isinstance(labels, dict) and all(isinstance(value, str) for value in labels.values())
            yield {"matchLabels": labels} if is_plain else entry


def move(obj: Object, namespace: str, renaming: Renaming, host_fields: Collection[str] = ()) -> None:
    for holder, place, field in texts(obj.get("spec")) if host_fields else ():
        if field in host_fields:
            holder[place] = urls.moved_host(holder[place], renaming)
    for field, entry in _maps(obj.get("spec")):
        if isinstance(entry.get("uri"), str):
            entry["uri"] = urls.moved_url(entry["uri"], renaming)
        if isinstance(entry.get("audience"), str):
            entry["audience"] = urls.moved_audience(entry["audience"], renaming)
        if backend := _backend(field, entry):
            backend["name"] = renaming.host(str(backend.get("namespace") or namespace), backend["name"])
            if backend.get("namespace"):
                backend["namespace"] = renaming.namespace(str(backend["namespace"]))
        elif isinstance(entry.get("kind"), str) or _kind_named_in(field, _REFERENCE_FIELD):
            move_reference(entry, namespace, renaming)
        if field in ("matchLabels", "selector"):
            entry.update({label: _moved_label(label, value, namespace, renaming) for label, value in entry.items()})
        if field == "matchExpressions" and isinstance(entry.get("values"), list):
            entry["values"] = [_moved_label(entry.get("key"), value, namespace, renaming) for value in entry["values"]]


def move_reference(ref: Object, namespace: str, renaming: Renaming) -> None:
    if named := referent(ref, namespace):
        ref["name"] = renaming.key(named).name
    if ref.get("namespace") and isinstance(ref["namespace"], str):
        ref["namespace"] = renaming.namespace(ref["namespace"])


def _moved_label(label: object, value: Any, namespace: str, renaming: Renaming) -> Any:
    """A selector that names a namespace or a Service must go on selecting it."""
    if not isinstance(value, str) or not value:
        return value
    if label == _NAMESPACE_LABEL:
        return renaming.namespace(value)
    if label == names.REVISION:
        return renaming.revision(namespace, value)
    return renaming.name(namespace, value) if label in _SERVICE_LABELS else value


def is_service(key: Key) -> bool:
    """Whether this is a part of a Knative Service, or a core Service, which may stand for one."""
    return key.group == SERVING_GROUP or (key.group, key.kind) == ("", "Service")
