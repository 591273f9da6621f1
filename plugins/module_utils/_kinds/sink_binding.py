# SPDX-License-Identifier: GPL-3.0-or-later
"""SinkBindings, which put a sink's address into the pods of their subject."""

from __future__ import annotations

from .._core import selectors
from .._core.objects import Key, Object, dig, key_of, without_nulls
from .eventing import Eventing
from .pods import containers_in, drop_named, maps_in

_SINK_ENV = {"K_SINK", "K_CE_OVERRIDES", "K_CA_CERTS"}
_SINK_VOLUMES = {"oidc-token", "kne-bundle-volume"}


class SinkBinding(Eventing):
    is_only_in_cluster = True
    has_selector = True

    def selected_name(self, obj: Object) -> str | None:
        return dig(obj, "spec", "subject", "name") or None

    def selects(self, obj: Object, other: Object) -> bool:
        subject, key = dig(obj, "spec", "subject") or {}, key_of(other)
        group = str(subject.get("apiVersion")).rpartition("/")[0]
        if (group, subject.get("kind"), subject.get("namespace") or key_of(obj).namespace) != key[:3]:
            return False
        if subject.get("name"):
            return bool(subject["name"] == key.name)
        return selectors.matches_object(subject.get("selector") or {}, dig(other, "metadata", "labels") or {})


def is_sink_binding(key: Key) -> bool:
    return (key.group, key.kind) == ("sources.knative.dev", "SinkBinding")


def names_a_sink(pod: Object) -> bool:
    env = [variable for container in containers_in(pod) for variable in maps_in(container.get("env"))]
    return any(variable.get("name") == "K_SINK" for variable in env)


def without_sink(injected: Object) -> Object:
    """The pod spec without what a SinkBinding injects."""
    pod: Object = without_nulls(injected)
    drop_named(pod, "volumes", _SINK_VOLUMES)
    for container in containers_in(pod):
        drop_named(container, "env", _SINK_ENV)
        drop_named(container, "volumeMounts", _SINK_VOLUMES)
    return pod
