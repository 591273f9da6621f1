# SPDX-License-Identifier: GPL-3.0-or-later
"""Where events flow: from sources, through Brokers, Channels and flows, to Services."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from .._bundle import calls, uses
from .._kinds import handler_of, include_word, urls
from .._kinds.sink_binding import is_sink_binding
from .._model.bundle import Bundle
from .._model.objects import Key, key_of
from .names import name_of


def flows(bundle: Bundle) -> list[tuple[str, str]]:
    """Each is a sender and a receiver."""
    same = calls.answering(bundle)
    # A Channel's URL does not say of which kind the Channel is.
    for key in map(key_of, bundle.objects):
        if key.kind.endswith("Channel"):
            same.setdefault(key._replace(kind=urls.ANY_CHANNEL), [key])
    return sorted(
        {
            (name_of(sender), name_of(end))
            for sender, receiver in _steps(bundle)
            for end in same.get(receiver, [receiver])
        }
    )


def _steps(bundle: Bundle) -> Iterator[tuple[Key, Key]]:
    in_namespace = defaultdict(list)
    for workload in bundle.workloads:
        in_namespace[workload.namespace].append(workload)
        yield from ((workload.key, sink) for sink in uses.sends_to(workload))
    for obj in bundle.objects:
        key = key_of(obj)
        # A policy points at what it guards, and sends nothing.
        if include_word(obj) != "eventing" or key.kind == "EventPolicy":
            continue
        if upstream := handler_of(key).subscribes_to(obj):
            yield upstream, key
        if is_sink_binding(key):
            yield from ((w.key, key) for w in in_namespace[key.namespace] if uses.binds(obj, w))
        yield from ((key, sink) for sink in uses.points_at(obj) if sink.group or uses.is_service(sink))
