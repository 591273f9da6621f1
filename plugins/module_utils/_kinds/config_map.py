# SPDX-License-Identifier: GPL-3.0-or-later
"""ConfigMaps."""

from __future__ import annotations

from .._model.objects import Object, content
from .handler import Handler


class ConfigMap(Handler):
    include = "configmaps"

    def comparable(self, cleaned: Object) -> Object:
        # The server drops an empty map; an empty value under a key is content.
        return {field: value for field, value in content(cleaned).items() if value}
