# SPDX-License-Identifier: GPL-3.0-or-later
"""Secrets."""

from __future__ import annotations

from .._model.objects import Object, content
from .handler import Handler


class Secret(Handler):
    include = "secrets"
    holds_secrets = True

    def comparable(self, cleaned: Object) -> Object:
        return {"type": "Opaque"} | {field: value for field, value in content(cleaned).items() if value}
