# SPDX-License-Identifier: GPL-3.0-or-later
"""Operators' kinds from which a Secret is made at the target, so that the Secret itself need not move."""

from __future__ import annotations

from .._core.objects import Key, Object, dig, key_of
from .handler import Handler


def _secret(obj: Object, *path: str) -> list[Key]:
    key = key_of(obj)
    return [Key("", "Secret", key.namespace, str(dig(obj, "spec", *path) or key.name))]


class ExternalSecret(Handler):
    ready_condition = "Ready"

    def makes(self, obj: Object) -> list[Key]:
        return _secret(obj, "target", "name")


class SealedSecret(Handler):
    ready_condition = "Synced"

    def makes(self, obj: Object) -> list[Key]:
        return _secret(obj, "template", "metadata", "name")


class Certificate(Handler):
    ready_condition = "Ready"

    def makes(self, obj: Object) -> list[Key]:
        return _secret(obj, "secretName")
