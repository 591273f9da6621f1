# SPDX-License-Identifier: GPL-3.0-or-later
"""Find what imports hold at the target."""

from __future__ import annotations

from collections.abc import Iterable

from ..._core.objects import Key, Object, key_of
from ..._core.parts import ServiceParts
from ..._kinds import api
from .target import Target


def held(target: Target, namespaces: Iterable[str]) -> dict[Key, Object]:
    """Each held Service, and each held Configuration that has no Service. The namespaces must have been loaded."""
    found = {}
    for namespace in namespaces:
        services = target.cache.all(api.SERVICE, namespace)
        for name, configuration in sorted(target.cache.all(api.CONFIGURATION, namespace).items()):
            if ServiceParts(services.get(name), configuration).is_held:
                obj = services.get(name) or configuration
                found[key_of(obj)] = obj
    return found
