# SPDX-License-Identifier: GPL-3.0-or-later
"""ConfigMaps."""

from __future__ import annotations

from .._core.objects import Key, Object, annotation, content, dig, key_of, label
from . import api
from .handler import Handler
from .pods import CLUSTER_MADE_CONFIG_MAPS


class ConfigMap(Handler):
    is_only_in_cluster = True
    include = "configmaps"
    kind = api.CONFIG_MAP
    is_read_by_pods = True

    def is_portable(self, raw: Object) -> bool:
        return key_of(raw).name not in CLUSTER_MADE_CONFIG_MAPS

    def clean(self, cleaned: Object, raw: Object) -> None:
        if _injected_keys(cleaned):
            cleaned.pop("data", None)
            if own := _own_data(raw):
                cleaned["data"] = own

    def needs(self, obj: Object) -> list[Key]:
        """The settings of a Kafka Broker name its credentials."""
        secret = dig(obj, "data", "auth.secret.ref.name")
        return [api.SECRET.key(key_of(obj).namespace, secret.strip())] if secret else []

    def comparable(self, cleaned: Object) -> Object:
        # The server drops an empty map; an empty value under a key is content.
        return {field: value for field, value in (content(cleaned) | {"data": _own_data(cleaned)}).items() if value}

    def updated(self, found: Object, wanted: Object) -> Object:
        if not _injected_keys(wanted):
            return content(wanted)
        injected = {key: text for key, text in (found.get("data") or {}).items() if key in _injected_keys(wanted)}
        return content(wanted) | {"data": _own_data(wanted) | injected}


def _injected_keys(config_map: Object) -> list[str]:
    """Where OpenShift writes the cluster's own certificate authorities."""
    keys = []
    if any(annotation(config_map, f"service.{v}.openshift.io/inject-cabundle") == "true" for v in ("alpha", "beta")):
        keys.append("service-ca.crt")
    if label(config_map, "config.openshift.io/inject-trusted-cabundle") == "true":
        keys.append("ca-bundle.crt")
    return keys


def _own_data(config_map: Object) -> dict[str, str]:
    injected = _injected_keys(config_map)
    return {key: text for key, text in (config_map.get("data") or {}).items() if key not in injected}
