# SPDX-License-Identifier: GPL-3.0-or-later
"""Kubernetes' own Services, such as the one in front of a Deployment."""

from __future__ import annotations

import json

from .._core import names
from .._core.objects import Key, Object, annotation, content, controller, dig, key_of, uid
from . import api
from .handler import Handler
from .pods import maps_in
from .renaming import Renaming

_ASSIGNED = ("clusterIP", "clusterIPs", "ipFamilies", "healthCheckNodePort")


class CoreService(Handler):
    host_fields = ("externalName",)
    kind = api.CORE_SERVICE

    def is_portable(self, raw: Object) -> bool:
        key = key_of(raw)
        made_by_knative = any(label.startswith(names.KNATIVE) for label in dig(raw, "metadata", "labels") or {})
        return not (controller(raw) or made_by_knative or (key.namespace, key.name) == ("default", "kubernetes"))

    def clean(self, cleaned: Object, raw: Object) -> None:
        spec = cleaned.get("spec") or {}
        is_headless = spec.get("clusterIP") == "None"
        for field in _ASSIGNED:
            spec.pop(field, None)
        if is_headless:
            spec["clusterIP"] = "None"
        for port in maps_in(spec.get("ports")):
            if not _chose_node_port(raw, port):
                port.pop("nodePort", None)

    def new_name(self, key: Key, renaming: Renaming) -> str:
        """A reference to the core Service that a Route makes follows that Route."""
        return renaming.host(key.namespace, key.name)

    def updated(self, found: Object, wanted: Object) -> Object:
        has, spec = found.get("spec") or {}, wanted.get("spec") or {}
        if has.get("type", "ClusterIP") != spec.get("type", "ClusterIP"):
            # The API server knows which of the assigned values the new type keeps.
            return content(wanted)
        return content(wanted) | {"spec": {field: has[field] for field in _ASSIGNED if field in has} | spec}

    def isolate(self, obj: Object) -> None:
        spec = obj["spec"]
        if spec.get("type") in ("LoadBalancer", "NodePort") or spec.get("externalIPs"):
            ports = [{k: v for k, v in port.items() if k != "nodePort"} for port in spec.get("ports") or []]
            obj["spec"] = {"selector": spec.get("selector") or {}, "ports": ports}


def _chose_node_port(raw: Object, port: Object) -> bool:
    """Whether a person wrote the number, and not the cluster."""
    if not uid(raw):
        return True
    entry = "k:" + json.dumps({"port": port.get("port"), "protocol": port.get("protocol")}, separators=(",", ":"))
    managed = maps_in(raw["metadata"].get("managedFields"))
    by_a_tool = any(dig(fields, "fieldsV1", "f:spec", "f:ports", entry, "f:nodePort") == {} for fields in managed)
    return by_a_tool or f'"nodePort":{port.get("nodePort")}' in annotation(raw, names.LAST_APPLIED)
