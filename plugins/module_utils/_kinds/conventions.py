# SPDX-License-Identifier: GPL-3.0-or-later
"""References in an object of any kind. Knative's and Kubernetes' conventions tell them by their fields."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._core import names
from .._core.objects import SERVING_GROUP, Key, Object, controller, key_of
from . import pods, urls
from .renaming import Renaming

# Free text, or the object of a pod or a claim that is still to be made.
_NO_REFERENCES = ("metadata", "ceOverrides", "filter", "filters", "containers", "initContainers", "volumes")
_BY_NAME = {
    "secretKeyRef": "Secret",
    "secretRef": "Secret",
    "configMapKeyRef": "ConfigMap",
    "configMapRef": "ConfigMap",
}
_NAMESPACE_LABEL = "kubernetes.io/metadata.name"
_SERVICE_LABELS = (names.SERVICE, names.CONFIGURATION, names.ROUTE)
_REVISION_LABEL = names.KNATIVE + "revision"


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


def destinations(obj: Object) -> list[Key]:
    """What each "ref" and each cluster-local "uri" names."""
    namespace, found = key_of(obj).namespace, []
    for _field, entry in _maps(obj.get("spec")):
        found.append(referent(entry.get("ref"), namespace))
        if isinstance(entry.get("uri"), str):
            found.append(urls.addressee(entry["uri"]))
    return list(dict.fromkeys(key for key in found if key))


def used_by(obj: Object) -> list[Key]:
    """The Secrets, ConfigMaps, ServiceAccounts and claims that it names, also for its pods."""
    namespace, spec = key_of(obj).namespace, obj.get("spec")
    found = [use.key for pod in pods.pod_specs(spec) for use in pods.references(pod, namespace)]
    for field, entry in _maps(spec):
        if isinstance(entry.get("serviceAccountName"), str):
            found.append(Key("", "ServiceAccount", namespace, entry["serviceAccountName"]))
        if field in _BY_NAME and isinstance(entry.get("name"), str):
            found.append(Key("", _BY_NAME[field], str(entry.get("namespace") or namespace), entry["name"]))
        # Kafka's and the integrations' credentials.
        if field == "secret" and isinstance(entry.get("ref"), dict) and isinstance(entry["ref"].get("name"), str):
            found.append(Key("", "Secret", namespace, entry["ref"]["name"]))
        # Such as a Broker's config.
        if (named := referent(entry, namespace)) and not named.group and named.kind in ("ConfigMap", "Secret"):
            found.append(named)
    # What stands in Knative's own namespaces is each cluster's own.
    own = [key for key in found if key.namespace == namespace or not is_system_namespace(key.namespace)]
    return list(dict.fromkeys(key for key in own if key.name))


def move(obj: Object, namespace: str, renaming: Renaming) -> None:
    for field, entry in _maps(obj.get("spec")):
        if isinstance(entry.get("uri"), str):
            entry["uri"] = urls.moved_url(entry["uri"], renaming)
        if isinstance(entry.get("audience"), str):
            entry["audience"] = urls.moved_audience(entry["audience"], renaming)
        if isinstance(entry.get("kind"), str) or field in _BY_NAME:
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
    if label == _REVISION_LABEL:
        return renaming.revision(namespace, value)
    return renaming.name(namespace, value) if label in _SERVICE_LABELS else value


def is_service(key: Key) -> bool:
    """Whether this is a part of a Knative Service, or a core Service, which may stand for one."""
    return key.group == SERVING_GROUP or (key.group, key.kind) == ("", "Service")
