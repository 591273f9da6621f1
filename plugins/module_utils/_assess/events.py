# SPDX-License-Identifier: GPL-3.0-or-later
"""Where events flow: from sources, through Brokers, Channels and flows, to Services."""

from __future__ import annotations

from collections.abc import Iterator

from .._core.bundle import Bundle
from .._core.objects import Key
from .._kinds import handler_of, include_word
from .._kinds.conventions import is_service
from .._kinds.sink_binding import is_sink_binding
from .._references import calls
from .._references.graph import Graph
from .names import name_of


def flows(bundle: Bundle) -> list[tuple[str, str]]:
    """Each is a sender and a receiver."""
    same = calls.answering(bundle)
    return sorted(
        {
            (name_of(sender), name_of(end))
            for sender, receiver in _steps(Graph(bundle.objects, bundle.workloads))
            for end in same.get(receiver, [receiver])
        }
    )


def _steps(graph: Graph) -> Iterator[tuple[Key, Key]]:
    for key in graph.workloads:
        yield from ((key, sink) for sink in (*graph.sends_to(key), *filter(is_sink_binding, graph.selected_by(key))))
    for key, obj in graph.objects.items():
        if include_word(obj) != "eventing" or handler_of(key).only_guards:
            continue
        if upstream := handler_of(key).subscribes_to(obj):
            yield graph.resolved(upstream), key
        yield from ((key, sink) for sink in graph.sends_to(key) if sink.group or is_service(sink))
