# SPDX-License-Identifier: GPL-3.0-or-later
"""Fit a Cloud Run Service or Revision to a cluster, with a warning for each thing that is dropped or mapped."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._bundle import clean, uses
from .._model import names
from .._model.objects import Object, containers, dig, key_of

_GOOGLE = ("run.googleapis.com/", "cloud.googleapis.com/")
_INGRESS = "run.googleapis.com/ingress"
_LONGEST_TIMEOUT = 600


def claims(obj: Object) -> bool:
    if key_of(obj).group != uses.SERVING_GROUP or obj["kind"] not in ("Service", "Configuration", "Revision"):
        return False
    # What a cluster has taken once needs no fitting, whatever annotations it kept from Cloud Run.
    if ".svc" in str(dig(obj, "status", "address", "url")) or dig(obj, "metadata", "labels", names.ROUTING_STATE):
        return False
    template = _template(obj)
    keys = [key for holder in (obj, template) for entries in _metadata(holder).values() for key in entries]
    return any(key.startswith(_GOOGLE) for key in keys) or "@" in template["spec"].get("serviceAccountName", "")


def fit(obj: Object, warnings: list[str]) -> None:
    """Changes a checked object in place."""
    template = _template(obj)
    pod = template["spec"]
    notes = [
        *(_ingress(obj) if obj["kind"] == "Service" else ()),
        *_google_keys(obj),
        *_google_keys(template),
        *_pod_fields(pod),
        *_volumes(pod),
        *_secrets(pod),
        *_default_probes(pod),
    ]
    # Under the Service's name, so that its Revisions do not say it all again.
    title = dig(obj, "metadata", "labels", names.SERVICE) or obj["metadata"]["name"]
    warnings += [f"{title} (Cloud Run): {note}." for note in notes]


def _template(obj: Object) -> Object:
    template: Object = obj if obj["kind"] == "Revision" else obj["spec"]["template"]
    return template


def _metadata(holder: Object) -> dict[str, dict[str, str]]:
    return {word: dig(holder, "metadata", word + "s") or {} for word in ("label", "annotation")}


def _ingress(service: Object) -> Iterator[str]:
    ingress = _metadata(service)["annotation"].pop(_INGRESS, "all")
    if ingress == "all":
        yield f"left out {_INGRESS}; IAM does not move, so whoever reaches the cluster's ingress can call it"
    else:
        service["metadata"].setdefault("labels", {})[names.VISIBILITY] = "cluster-local"
        yield f"{_INGRESS} was {ingress!r}, so it is made cluster-local"


def _google_keys(holder: Object) -> Iterator[str]:
    for word, entries in _metadata(holder).items():
        for key in [key for key in entries if key.startswith(_GOOGLE)]:
            del entries[key]
            yield f"left out the {word} {key}"
        if not entries:
            holder.get("metadata", {}).pop(word + "s", None)


def _pod_fields(pod: Object) -> Iterator[str]:
    if "@" in pod.get("serviceAccountName", ""):
        yield (
            f"left out the Google service account {pod.pop('serviceAccountName')}; "
            "set serviceAccountName to one of the cluster with patches"
        )
    if pod.get("runtimeClassName", "").startswith(_GOOGLE):
        yield f"left out runtimeClassName {pod.pop('runtimeClassName')}"
    for key in [key for key in pod.get("nodeSelector", {}) if key.startswith(_GOOGLE)]:
        del pod["nodeSelector"][key]
        yield f"left out the node selector {key}"
    if pod.get("nodeSelector") == {}:
        del pod["nodeSelector"]
    if pod.get("timeoutSeconds", 0) > _LONGEST_TIMEOUT:
        yield f"lowered timeoutSeconds from {pod['timeoutSeconds']} to {_LONGEST_TIMEOUT}, Knative's usual limit"
        pod["timeoutSeconds"] = _LONGEST_TIMEOUT


def _volumes(pod: Object) -> Iterator[str]:
    for volume in list(pod.get("volumes", [])):
        if "nfs" in volume or str(dig(volume, "csi", "driver")).endswith("run.googleapis.com"):
            clean.drop_named(pod, "volumes", {volume.get("name")})
            for container in containers(pod):
                clean.drop_named(container, "volumeMounts", {volume.get("name")})
            yield f"left out the volume {volume.get('name')} and its mounts; add a PersistentVolumeClaim with patches"


def _secrets(pod: Object) -> Iterator[str]:
    variables = [variable for container in containers(pod) for variable in container.get("env", [])]
    mentions = [(dig(variable, "valueFrom", "secretKeyRef"), "name") for variable in variables]
    mentions += [(volume.get("secret"), "secretName") for volume in pod.get("volumes", [])]
    for ref, field in mentions:
        if name := dig(ref, field):
            ref[field] = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
            key = f" with the key {ref['key']}" if ref.get("key") else ""
            yield f"{name} is in Secret Manager; the namespace needs a Secret {ref[field]}{key}"


def _default_probes(pod: Object) -> Iterator[str]:
    for container in containers(pod):
        probe = container.get("startupProbe", {})
        if "tcpSocket" in probe and (probe.get("failureThreshold"), probe.get("periodSeconds")) == (1, 240):
            del container["startupProbe"]
            yield "left out the default startup probe, whose single try would restart a container on Kubernetes"
