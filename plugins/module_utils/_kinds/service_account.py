# SPDX-License-Identifier: GPL-3.0-or-later
"""ServiceAccounts."""

from __future__ import annotations

from .._model.objects import Object, content, key_of
from .handler import Handler


class ServiceAccount(Handler):
    include = "serviceaccounts"

    def updated(self, found: Object, wanted: Object) -> Object:
        result = content(wanted)
        for field in ("secrets", "imagePullSecrets"):
            present = found.get(field) or []
            added = [entry for entry in wanted.get(field) or [] if entry not in present]
            if present or added:
                result[field] = [*present, *added]
        return result

    def is_placeholder(self, cleaned: Object) -> bool:
        return key_of(cleaned).name == "default" and not content(cleaned)
