# SPDX-License-Identifier: GPL-3.0-or-later
"""SinkBindings, which put a sink's address into the pods of their subject."""

from __future__ import annotations

from .._model import selectors
from .._model.objects import Key, Object, dig, key_of
from .eventing import Eventing


class SinkBinding(Eventing):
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
