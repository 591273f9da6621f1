# SPDX-License-Identifier: GPL-3.0-or-later
"""What a pod spec uses."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .._core.objects import Key, Object, copied, dig

# Every cluster makes its own.
CLUSTER_MADE_CONFIG_MAPS = {"kube-root-ca.crt", "openshift-service-ca.crt"}


class Use(NamedTuple):
    key: Key
    optional: bool = False


def maps_in(value: Any) -> list[Object]:
    """The maps in a list. Nothing has checked the shape of a kind that we do not know."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def containers_in(pod: Object) -> list[Object]:
    return [*maps_in(pod.get("containers")), *maps_in(pod.get("initContainers"))]


def pod_specs(value: Any) -> Iterator[Object]:
    """The pod specs anywhere in an object's spec: a Deployment's, a CronJob's, a ContainerSource's..."""
    if isinstance(value, dict) and maps_in(value.get("containers")):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from pod_specs(item)


def references(pod: Object, namespace: str) -> list[Use]:
    """The objects that a pod spec names, each once; optional only where every mention is."""
    found: dict[Key, bool] = {}
    for kind, ref, field in _mentions(pod):
        name = dig(ref, field)
        if name and isinstance(name, str) and not (kind == "ConfigMap" and name in CLUSTER_MADE_CONFIG_MAPS):
            key = Key("", kind, namespace, name)
            found[key] = found.get(key, True) and bool(dig(ref, "optional"))
    # Knative and the kubelet both skip a pull secret that is missing.
    for key in pull_secrets(pod, namespace):
        found.setdefault(key, True)
    # Every namespace gets this one, but its pull secrets may matter.
    account = account_of(pod, namespace)
    found[account] = account.name == "default"
    return [Use(*entry) for entry in found.items()]


def account_of(pod: Object, namespace: str) -> Key:
    return Key("", "ServiceAccount", namespace, str(pod.get("serviceAccountName") or "default"))


def pull_secrets(holder: Object, namespace: str) -> list[Key]:
    """Of a pod spec or a ServiceAccount."""
    refs = maps_in(holder.get("imagePullSecrets"))
    return [Key("", "Secret", namespace, str(ref["name"])) for ref in refs if ref.get("name")]


def _mentions(pod: Object) -> Iterator[tuple[str, object, str]]:
    for container in containers_in(pod):
        for variable in maps_in(container.get("env")):
            yield "ConfigMap", dig(variable, "valueFrom", "configMapKeyRef"), "name"
            yield "Secret", dig(variable, "valueFrom", "secretKeyRef"), "name"
        for source in maps_in(container.get("envFrom")):
            yield "ConfigMap", dig(source, "configMapRef"), "name"
            yield "Secret", dig(source, "secretRef"), "name"
    for volume in maps_in(pod.get("volumes")):
        yield "ConfigMap", dig(volume, "configMap"), "name"
        yield "Secret", dig(volume, "secret"), "secretName"
        yield "Secret", dig(volume, "csi", "nodePublishSecretRef"), "name"
        yield "PersistentVolumeClaim", dig(volume, "persistentVolumeClaim"), "claimName"
        for source in maps_in(dig(volume, "projected", "sources")):
            yield "ConfigMap", dig(source, "configMap"), "name"
            yield "Secret", dig(source, "secret"), "name"


def drop_named(holder: Object, field: str, unwanted: set[str]) -> None:
    if kept := [entry for entry in holder.pop(field, None) or [] if dig(entry, "name") not in unwanted]:
        holder[field] = kept


def with_pods(obj: Object, change: Callable[[Object], Object]) -> Object:
    """A copy, with each pod spec in it changed."""
    result: Object = copied(obj)
    for pod in pod_specs(result.get("spec")):
        changed = change(pod)
        pod.clear()
        pod.update(changed)
    return result
