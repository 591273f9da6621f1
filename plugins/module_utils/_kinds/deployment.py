# SPDX-License-Identifier: GPL-3.0-or-later
"""Deployments."""

from __future__ import annotations

from .._core.objects import Object
from .handler import Handler


class Deployment(Handler):
    is_only_in_cluster = True
    ready_condition = "Available"
    # It is False for as long as the image is pulled.
    seconds_while_false = 120

    def clean(self, cleaned: Object, raw: Object) -> None:
        cleaned["metadata"].get("annotations", {}).pop("deployment.kubernetes.io/revision", None)
