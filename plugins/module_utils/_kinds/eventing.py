# SPDX-License-Identifier: GPL-3.0-or-later
"""What the kinds of Knative Eventing have in common."""

from __future__ import annotations

from .._core.objects import Object, content, dig
from .handler import Handler


class Eventing(Handler):
    include = "eventing"
    ready_condition = "Ready"


class FlowOrSink(Eventing):
    """Sequences, Parallels, sinks and the like. A role that was written for Brokers and sources may not cover them."""

    optional = True


class Channel(Eventing):
    def clean(self, cleaned: Object, raw: Object) -> None:
        # Its controller derives them from the Subscriptions.
        (cleaned.get("spec") or {}).pop("subscribers", None)

    def updated(self, found: Object, wanted: Object) -> Object:
        if subscribers := dig(found, "spec", "subscribers"):
            return content(wanted) | {"spec": (wanted.get("spec") or {}) | {"subscribers": subscribers}}
        return content(wanted)
