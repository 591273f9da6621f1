# SPDX-License-Identifier: GPL-3.0-or-later
"""PersistentVolumeClaims."""

from __future__ import annotations

from .._model.objects import Object
from .handler import Handler


class VolumeClaim(Handler):
    include = "volumeclaims"
    prunable = False

    def updated(self, found: Object, wanted: Object) -> Object:
        return {"spec": found["spec"] | wanted["spec"]}
