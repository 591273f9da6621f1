# SPDX-License-Identifier: GPL-3.0-or-later
"""Channels of any implementation."""

from __future__ import annotations

from .._model.objects import Object, content, dig
from .handler import Handler


class Channel(Handler):
    include = "eventing"

    def updated(self, found: Object, wanted: Object) -> Object:
        if subscribers := dig(found, "spec", "subscribers"):
            return content(wanted) | {"spec": (wanted.get("spec") or {}) | {"subscribers": subscribers}}
        return content(wanted)
