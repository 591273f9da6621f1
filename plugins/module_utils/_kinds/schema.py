# SPDX-License-Identifier: GPL-3.0-or-later
"""The shape of each kind of object that a backup holds or learns from."""

from __future__ import annotations

import base64
import re

from .._core import shapes
from .._core.errors import KnopsError
from .._core.objects import SERVING_GROUP, Object, dig
from .._core.shapes import BASE64, NAME, NAMESPACE, PATH_SEGMENT, Text
from .secret import is_secret

STRINGS: Object = {"*": str}
_NAMED: Object = {"name": str, "optional": bool}
_KEY_OF: Object = {**_NAMED, "key": str}

_CONTAINER: Object = {
    "name": str,
    "image": str,
    "command": [str],
    "args": [str],
    "env": [{"name!": str, "value": str, "valueFrom": {"configMapKeyRef": _KEY_OF, "secretKeyRef": _KEY_OF}}],
    "envFrom": [{"configMapRef": _NAMED, "secretRef": _NAMED}],
    "ports": [{"name": str, "containerPort": int, "protocol": str, "hostPort": int, "hostIP": str}],
    "volumeMounts": [{"name": str, "mountPath": str}],
    "resources": {"limits": dict, "requests": dict},
    "startupProbe": dict,
}
POD: Object = {
    "containers!": [_CONTAINER],
    "initContainers": [_CONTAINER],
    "imagePullSecrets": [_NAMED],
    "serviceAccountName": str,
    "runtimeClassName": str,
    "nodeSelector": STRINGS,
    "timeoutSeconds": int,
    "containerConcurrency": int,
    "volumes": [
        {
            "name": str,
            "configMap": _NAMED,
            "secret": {"secretName": str, "optional": bool},
            "persistentVolumeClaim": {"claimName": str},
            "csi": {"driver": str, "nodePublishSecretRef": _NAMED},
            "projected": {"sources": [{"configMap": _NAMED, "secret": _NAMED}]},
        }
    ],
}
_TEMPLATE: Object = {"metadata": {"name": NAME, "labels": STRINGS, "annotations": STRINGS}, "spec!": POD}
_TRAFFIC = [{"revisionName": str, "configurationName": str, "latestRevision": bool, "percent": int, "tag": str}]
_DIGESTS = [{"name": str, "imageDigest": str}]
_STATUS: Object = {
    "observedGeneration": int,
    "conditions": [{"type": str, "status": str}],
    "latestCreatedRevisionName": NAME,
    "latestReadyRevisionName": NAME,
    "url": str,
    "traffic": [{**_TRAFFIC[0], "url": str}],
    "containerStatuses": _DIGESTS,
    "initContainerStatuses": _DIGESTS,
    "imageDigest": str,
}

_REFERENCE: Object = {"apiVersion": str, "group": str, "kind": str, "namespace": str, "name": str}
_SINK: Object = {"ref": _REFERENCE, "uri": str}
_SELECTOR: Object = {"matchLabels": STRINGS, "matchExpressions": [{"key": str, "operator": str, "values": [str]}]}
_POINTER: Object = {
    "ref": _REFERENCE,
    "sink": _SINK,
    "subscriber": _SINK,
    "reply": _SINK,
    "delivery": {"deadLetterSink": _SINK},
    "channel": _REFERENCE,
}

_METADATA: Object = {
    "name!": NAME,
    "namespace": NAMESPACE,
    "labels": STRINGS,
    "annotations": STRINGS,
    "generation": int,
    "ownerReferences": [{"apiVersion": str, "kind": str, "name": str, "controller": bool}],
    "managedFields": [dict],
    "deployedBy": {"managedFields": [dict]},
}
_EVERY: Object = {
    "apiVersion!": Text(re.compile(r"(?:[a-z0-9]+(?:[.-][a-z0-9]+)*/)?v[0-9][a-z0-9]*"), "GROUP/VERSION"),
    "kind!": Text(re.compile(r"[A-Z][A-Za-z0-9]{0,62}"), "the name of a kind"),
    "metadata!": _METADATA,
    "spec": dict,
}
_SERVING: dict[str, Object] = {
    "Service": {"spec!": {"template!": _TEMPLATE, "traffic": _TRAFFIC}, "status": _STATUS},
    "Configuration": {"spec!": {"template!": _TEMPLATE, "traffic": _TRAFFIC}, "status": _STATUS},
    "Revision": {"spec!": POD, "status": _STATUS},
    "Route": {"spec!": {"traffic": _TRAFFIC}, "status": _STATUS},
    "DomainMapping": {"spec!": {**_POINTER, "tls": {"secretName": str}}},
}
_CORE: dict[str, Object] = {
    "ConfigMap": {"data": STRINGS, "binaryData": {"*": BASE64}},
    "Secret": {
        "type": str,
        "data": {"*": BASE64},
        "stringData": STRINGS,
        "sealedData": {"*": BASE64},
        "sealedAnnotations": {"*": BASE64},
        "sealedFor": [str],
        "version": str,
    },
    "ServiceAccount": {"secrets": [_NAMED], "imagePullSecrets": [_NAMED]},
    "PersistentVolumeClaim": {},
    "Namespace": {},
    "Service": {},
}
_KNATIVE: dict[str, Object] = {
    "ClusterDomainClaim": {"spec!": {"namespace": NAMESPACE}},
    "Trigger": {"spec": {**_POINTER, "broker": str}},
    "SinkBinding": {"spec": {**_POINTER, "subject": {**_REFERENCE, "selector": _SELECTOR}}},
    "ContainerSource": {"spec": {**_POINTER, "template": {"spec": POD}}},
}


def _own_shape(obj: Object, group: str, kind: str) -> Object:
    if group == SERVING_GROUP:
        return _SERVING.get(kind, {})
    if group == "" and kind in _CORE:
        return _CORE[kind]
    if group.endswith(".knative.dev"):
        return _KNATIVE.get(kind, {"spec": _POINTER})
    # Anyone may define an event source. It is known by its sink.
    if dig(obj, "spec", "sink", "ref") or dig(obj, "spec", "sink", "uri"):
        return {"spec": {"sink": _SINK}}
    return {"metadata!": {**_METADATA, "name!": PATH_SEGMENT}}


def _whole(own: Object) -> Object:
    return {field: shape for field, shape in {**_EVERY, **own}.items() if field + "!" not in own}


def check(obj: Object, place: str) -> None:
    """Refuse an object with a field of the wrong type, or a name that could not be part of a path or a URL."""
    kind, name = obj.get("kind"), dig(obj, "metadata", "name")
    if isinstance(name, str) and isinstance(kind, str):
        place = f"{place}, {kind[:63]} {name if NAME.pattern.fullmatch(name) else repr(name[:80])}"
    group, _slash, version = str(obj.get("apiVersion")).rpartition("/")
    serving = group == SERVING_GROUP
    if serving and version not in ("v1", "v1beta1", "v1alpha1"):
        raise KnopsError(f"{place}: apiVersion {version[:20]!r} of Knative Serving is not known", "export it as v1")
    if serving and any(dig(obj, "spec", old) for old in ("runLatest", "release", "pinned", "revisionTemplate")):
        raise KnopsError(f"{place}: this is the form of Knative before 0.6", "rewrite it with spec.template")
    shapes.check(obj, _whole(_own_shape(obj, group, str(kind))), place)
    if is_secret(obj):
        _check_padding(obj, place)


def _check_padding(secret: Object, place: str) -> None:
    for field in ("data", "sealedData", "sealedAnnotations"):
        for name, value in secret.get(field, {}).items():
            try:
                base64.b64decode(value)
            except ValueError:
                raise KnopsError(f"{place}: {field}[{name[:80]!r}] is not base64", "correct it") from None
