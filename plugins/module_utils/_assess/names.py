# SPDX-License-Identifier: GPL-3.0-or-later
"""How an assessment names things."""

from __future__ import annotations

from .._core.objects import Key
from .._kinds import api
from .._kinds.conventions import is_service


def name_of(key: Key) -> str:
    """NAMESPACE/NAME for a Service, as the option names takes it. Any other object has its kind in front."""
    if not is_service(key) or api.DOMAIN_MAPPING.has(key):
        return str(key)
    return key.title if key.namespace else key.name
