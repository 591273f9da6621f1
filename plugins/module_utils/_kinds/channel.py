# SPDX-License-Identifier: GPL-3.0-or-later
"""Channels of any implementation."""

from __future__ import annotations

from .._core.objects import Object, content, dig
from .eventing import Eventing


class Channel(Eventing):
    def clean(self, cleaned: Object, raw: Object) -> None:
        # Its controller derives them from the Subscriptions.
        (cleaned.get("spec") or {}).pop("subscribers", None)

    def updated(self, found: Object, wanted: Object) -> Object:
        if subscribers := dig(found, "spec", "subscribers"):
            return content(wanted) | {"spec": (wanted.get("spec") or {}) | {"subscribers": subscribers}}
        return content(wanted)
