# SPDX-License-Identifier: GPL-3.0-or-later
"""Which objects belong with a Service: those that its pods use, and those that point at it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .._model import names, selectors
from .._model.bundle import Workload
from .._model.objects import Key, Object, containers, dig, key_of

SERVING_GROUP = "serving.knative.dev"
CLAIM_GROUP = "networking.internal.knative.dev"
# The kinds that pods use, and the word of the option "include" for each.
POD_KINDS = {
    "Secret": "secrets",
    "ConfigMap": "configmaps",
    "ServiceAccount": "serviceaccounts",
    "PersistentVolumeClaim": "volumeclaims",
}
# Every cluster makes its own.
_CLUSTER_MADE = {"kube-root-ca.crt", "openshift-service-ca.crt"}
_LOCAL_URL = re.compile(r"https?://([a-z0-9-]+)\.([a-z0-9-]+)\.svc\b")


class Use(NamedTuple):
    key: Key
    optional: bool = False


def is_ours(obj: Object) -> bool:
    """Whether a backup can hold this kind of object, or learn from it."""
    group, kind = str(obj.get("apiVersion")).rpartition("/")[0], obj.get("kind")
    if group == "":
        return kind in POD_KINDS or kind == "Namespace" or (kind == "Service" and is_private_address(obj))
    if group == SERVING_GROUP:
        return kind in ("Service", "Configuration", "Revision", "Route", "DomainMapping")
    if group == CLAIM_GROUP:
        return kind == "ClusterDomainClaim"
    if group == "eventing.knative.dev":
        return kind in ("Broker", "Trigger")
    return group == "messaging.knative.dev" or isinstance(dig(obj, "spec", "sink"), dict)


def is_private_address(core_service: Object) -> bool:
    return all(dig(core_service, "metadata", "labels", label) for label in (names.ROUTE, names.VISIBILITY))


def category(key: Key) -> str:
    """The word of the option "include" that covers this object; "routes" always move."""
    if key.group == "":
        return POD_KINDS[key.kind]
    if key.group in (SERVING_GROUP, CLAIM_GROUP):
        return "routes" if key.kind == "Route" else "domainmappings"
    return "eventing"


def references(pod: Object, namespace: str) -> list[Use]:
    """The objects that a pod spec names, each once; optional only where every mention is."""
    found: dict[Key, bool] = {}
    for kind, ref, field in _mentions(pod):
        name = dig(ref, field)
        if name and isinstance(name, str) and not (kind == "ConfigMap" and name in _CLUSTER_MADE):
            key = Key("", kind, namespace, name)
            found[key] = found.get(key, True) and bool(dig(ref, "optional"))
    # Every namespace gets this one, but its pull secrets may matter.
    account = pod.get("serviceAccountName") or "default"
    found[Key("", "ServiceAccount", namespace, account)] = account == "default"
    return [Use(*entry) for entry in found.items()]


def _mentions(pod: Object) -> Iterator[tuple[str, object, str]]:
    for ref in pod.get("imagePullSecrets") or []:
        yield "Secret", ref, "name"
    for container in containers(pod):
        for variable in container.get("env") or []:
            yield "ConfigMap", dig(variable, "valueFrom", "configMapKeyRef"), "name"
            yield "Secret", dig(variable, "valueFrom", "secretKeyRef"), "name"
        for source in container.get("envFrom") or []:
            yield "ConfigMap", dig(source, "configMapRef"), "name"
            yield "Secret", dig(source, "secretRef"), "name"
    for volume in pod.get("volumes") or []:
        yield "ConfigMap", dig(volume, "configMap"), "name"
        yield "Secret", dig(volume, "secret"), "secretName"
        yield "Secret", dig(volume, "csi", "nodePublishSecretRef"), "name"
        yield "PersistentVolumeClaim", dig(volume, "persistentVolumeClaim"), "claimName"
        for source in dig(volume, "projected", "sources") or []:
            yield "ConfigMap", dig(source, "configMap"), "name"
            yield "Secret", dig(source, "secret"), "name"


def pod_uses(workload: Workload) -> list[Use]:
    pods = [workload.template["spec"], *(revision.spec for revision in workload.revisions)]
    return list(dict.fromkeys(use for pod in pods for use in references(pod, workload.namespace)))


def _referent(ref: object, namespace: str) -> Iterator[Key]:
    if isinstance(ref, dict) and ref.get("kind") and ref.get("name"):
        group = ref.get("group") or str(ref.get("apiVersion")).rpartition("/")[0]
        yield Key(group, ref["kind"], ref.get("namespace") or namespace, ref["name"])


def points_at(obj: Object) -> list[Key]:
    """Where a Route, a DomainMapping or an Eventing object sends its requests."""
    key, spec = key_of(obj), obj.get("spec") or {}
    if key.kind == "Route":
        return [
            Key(SERVING_GROUP, kind, key.namespace, target[field])
            for target in spec.get("traffic") or []
            for kind, field in (("Revision", "revisionName"), ("Configuration", "configurationName"))
            if target.get(field)
        ]
    found = list(_referent(spec.get("ref"), key.namespace))
    for sink in (spec.get("subscriber"), spec.get("sink"), spec.get("reply"), dig(spec, "delivery", "deadLetterSink")):
        found += _referent(dig(sink, "ref"), key.namespace)
        if local := _LOCAL_URL.match(str(dig(sink, "uri"))):
            found.append(Key(SERVING_GROUP, "Service", local[2], local[1]))
    # A Service's Route and core Service have its name, and either can stand for it.
    return [k._replace(group=SERVING_GROUP) if k.kind == "Service" else k for k in found]


def needs(obj: Object) -> list[Key]:
    """The objects that come along with this one."""
    key, spec = key_of(obj), obj.get("spec") or {}
    if key.kind == "ServiceAccount":
        return [Key("", "Secret", key.namespace, ref.get("name", "")) for ref in obj.get("imagePullSecrets") or []]
    if key.kind == "DomainMapping":
        tls = dig(spec, "tls", "secretName")
        claim = Key(CLAIM_GROUP, "ClusterDomainClaim", "", key.name)
        return [claim, Key("", "Secret", key.namespace, tls)] if tls else [claim]
    if category(key) != "eventing":
        return []
    found = [sink for sink in points_at(obj) if sink.kind == "Broker" or sink.kind.endswith("Channel")]
    if key.kind == "Trigger":
        found.append(Key(key.group, "Broker", key.namespace, spec.get("broker") or "default"))
    return found + list(_referent(spec.get("channel"), key.namespace))


def binds(binding: Object, workload: Workload) -> bool:
    """Whether a SinkBinding injects into this workload."""
    subject = dig(binding, "spec", "subject") or {}
    if (
        not str(subject.get("apiVersion")).startswith(SERVING_GROUP + "/")
        or subject.get("kind") != workload.kind
        or (subject.get("namespace") or key_of(binding).namespace) != workload.namespace
    ):
        return False
    if subject.get("name"):
        return bool(subject["name"] == workload.name)
    return selectors.matches_object(subject.get("selector") or {}, dig(workload.manifest, "metadata", "labels") or {})


def addresses(workload: Workload) -> list[Key]:
    """Every key under which another object may point at this workload."""
    kinds = ("Service", "Route", "Configuration") if workload.kind == "Service" else ("Configuration",)
    return [
        *(Key(SERVING_GROUP, kind, workload.namespace, workload.name) for kind in kinds),
        *(Key(SERVING_GROUP, "Revision", workload.namespace, revision.name) for revision in workload.revisions),
    ]


class Index:
    """Answers related() for many workloads without reading every object each time."""

    def __init__(self, objects: Iterable[Object]) -> None:
        self._objects = {key_of(obj): obj for obj in objects}
        self._pointers: dict[Key, list[Key]] = defaultdict(list)
        self._bindings: dict[str, list[Object]] = defaultdict(list)
        for key, obj in self._objects.items():
            for target in points_at(obj):
                self._pointers[target].append(key)
            if key.kind == "SinkBinding":
                self._bindings[key.namespace].append(obj)

    def keys(self, workloads: Iterable[Workload]) -> list[Key]:
        """What belongs with these workloads, whether the index holds it or not."""
        queue: list[Key] = []
        for workload in workloads:
            queue += (use.key for use in pod_uses(workload))
            queue += (key for address in addresses(workload) for key in self._pointers.get(address, []))
            queue += (key_of(b) for b in self._bindings.get(workload.namespace, []) if binds(b, workload))
        found: set[Key] = set()
        while queue:
            key = queue.pop()
            if key not in found:
                found.add(key)
                queue += needs(self._objects[key]) if key in self._objects else []
                queue += self._pointers.get(key, []) if key.kind == "Route" else []
        return sorted(found)

    def related(self, workloads: Iterable[Workload]) -> list[Object]:
        return [self._objects[key] for key in self.keys(workloads) if key in self._objects]


def related(workloads: Iterable[Workload], objects: Iterable[Object]) -> list[Object]:
    return Index(objects).related(workloads)
