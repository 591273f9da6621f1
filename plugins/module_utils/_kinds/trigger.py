# SPDX-License-Identifier: GPL-3.0-or-later
"""Brokers, and the Triggers and Subscriptions that take events from a Broker or a Channel."""

from __future__ import annotations

import json
import re

from .._core.objects import Key, Object, annotation, dig, key_of
from .._core.problem import Problem
from . import conventions, kafka
from .eventing import Eventing, backed_by
from .renaming import Renaming

# A Trigger is not Ready until the source that this names is.
_DEPENDENCY = "knative.dev/dependency"
# In the ConfigMap of a Broker that keeps its events in a Channel.
_CHANNEL_TEMPLATE_KEYS = ("channel-template-spec", "channelTemplateSpec")
# Knative's own sources put their namespace into the attribute "source" of each event.
_EVENT_SOURCE = re.compile(r"(/apis/v1/namespaces/)([a-z0-9-]+)")


class Broker(Eventing):
    def cautions(self, obj: Object, original: Object) -> list[Problem]:
        return kafka.shared_topic(obj, original, "and its subscribers share the messages") if _is_kafka(obj) else []

    def outside_state(self, obj: Object, used: list[Object]) -> str | None:
        templates = " ".join(str(dig(config, "data", key)) for config in used for key in _CHANNEL_TEMPLATE_KEYS)
        named = re.search(r"""kind"?:\s*["']?(\w+)""", templates)
        return kafka.TOPIC if _is_kafka(obj) else backed_by(named and named[1]) or super().outside_state(obj, used)

    def isolate(self, obj: Object) -> None:
        obj["metadata"].get("annotations", {}).pop(kafka.EXTERNAL_TOPIC, None)


def _is_kafka(broker: Object) -> bool:
    return annotation(broker, "eventing.knative.dev/broker.class").startswith("Kafka")


class Subscription(Eventing):
    is_only_in_cluster = True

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
        for holder, field, _name in conventions.texts([dig(obj, "spec", "filter"), dig(obj, "spec", "filters")]):
            holder[field] = _EVENT_SOURCE.sub(lambda at: at[1] + renaming.namespace(at[2]), holder[field])
        return super().move(obj, key, renaming)


def _dependency(trigger: Object) -> Object | None:
    try:
        named = json.loads(annotation(trigger, _DEPENDENCY))
    except (ValueError, RecursionError):
        return None
    return named if isinstance(named, dict) else None
