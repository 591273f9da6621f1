# SPDX-License-Identifier: GPL-3.0-or-later
"""Kafka's sources and channels. Their state is in Kafka, which a copy shares with its original."""

from __future__ import annotations

from .._core.objects import Object, annotation, dig, key_of
from .._core.problem import Effect, Problem
from .eventing import Channel, Eventing

_EXTERNAL_TOPIC = "kafka.eventing.knative.dev/external.topic"


class KafkaSource(Eventing):
    def cautions(self, obj: Object, original: Object) -> list[Problem]:
        key, group = key_of(obj), dig(obj, "spec", "consumerGroup")
        if not group or any(
            dig(obj, "spec", f) != dig(original, "spec", f) for f in ("consumerGroup", "bootstrapServers")
        ):
            return []
        cause = (
            f"{key} joins the consumer group {group} of its original. On the same Kafka, the copy takes a share of "
            "the messages away from the source cluster as soon as it runs"
        )
        way_out = "Unless this is the cut-over, give it another spec.consumerGroup with patches"
        return [Problem("shared-consumer-group", Effect.BY_HAND, cause, way_out, key)]


class KafkaChannel(Channel):
    def cautions(self, obj: Object, original: Object) -> list[Problem]:
        return shared_topic(obj, original)


def shared_topic(obj: Object, original: Object) -> list[Problem]:
    """The names of a Broker's or a Channel's topic and consumer groups derive from its namespace and name."""
    key = key_of(obj)
    if key != key_of(original):
        return []
    cause = f"On the same Kafka, {key} shares its topic with its original, and its subscribers share the messages"
    if annotation(obj, _EXTERNAL_TOPIC):
        return [
            Problem("shared-topic", Effect.BY_HAND, cause, "Let only one of the two clusters consume at a time", key)
        ]
    way_out = f"Deleting either {key.kind} deletes that topic: read docs/application.md before you retire the old one"
    return [Problem("shared-topic", Effect.BY_HAND, cause, way_out, key)]
