# SPDX-License-Identifier: GPL-3.0-or-later
"""How an assessment names things."""

from __future__ import annotations

from .._bundle import uses
from .._model.objects import Key, Object


def name_of(key: Key) -> str:
    """NAMESPACE/NAME for a Service, as the option names takes it. Any other object has its kind in front."""
    if not uses.is_service(key) or key.kind == "DomainMapping":
        return str(key)
    return f"{key.namespace}/{key.name}" if key.namespace else key.name


def identity(key: Key | None) -> Object:
    if key is None:
        return dict.fromkeys(("namespace", "name", "kind"))
    return {"namespace": key.namespace, "name": key.name, "kind": key.kind}
