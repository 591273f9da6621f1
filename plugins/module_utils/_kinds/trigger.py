# SPDX-License-Identifier: GPL-3.0-or-later
"""Brokers, and the Triggers and Subscriptions that take events from a Broker or a Channel."""

from __future__ import annotations

import json

from .._core.objects import Key, Object, annotation, dig, key_of
from .._core.problem import Problem
from . import conventions, kafka
from .eventing import Eventing
from .renaming import Renaming

# A Trigger is not Ready until the source that this names is.
_DEPENDENCY = "knative.dev/dependency"


class Broker(Eventing):
    def cautions(self, obj: Object, original: Object) -> list[Problem]:
        if not annotation(obj, "eventing.knative.dev/broker.class").startswith("Kafka"):
            return []
        return kafka.shared_topic(obj, original)


class Subscription(Eventing):
    def subscribes_to(self, obj: Object) -> Key | None:
        return conventions.referent(dig(obj, "spec", "channel"), key_of(obj).namespace)


class Trigger(Eventing):
    def subscribes_to(self, obj: Object) -> Key | None:
        key = key_of(obj)
        default = Key(key.group, "Broker", key.namespace, dig(obj, "spec", "broker") or "default")
        return conventions.referent(dig(obj, "spec", "brokerRef"), key.namespace) or default

    def needs(self, obj: Object) -> list[Key]:
        source = conventions.referent(_dependency(obj), key_of(obj).namespace)
        return [*super().needs(obj), *([source] if source else [])]

    def move(self, obj: Object, key: Key, renaming: Renaming) -> list[str]:
        if source := _dependency(obj):
            conventions.move_reference(source, key.namespace, renaming)
            if source != _dependency(obj):
                obj["metadata"]["annotations"][_DEPENDENCY] = json.dumps(source)
        return super().move(obj, key, renaming)


def _dependency(trigger: Object) -> Object | None:
    try:
        named = json.loads(annotation(trigger, _DEPENDENCY))
    except (ValueError, RecursionError):
        return None
    return named if isinstance(named, dict) else None
