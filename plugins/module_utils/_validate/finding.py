# SPDX-License-Identifier: GPL-3.0-or-later
"""What a check reports."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from .._model.objects import Key

ERROR = "error"
# For a rule that differs between releases or settings of Knative: the target's dry run decides.
WARNING = "warning"


class Fault(NamedTuple):
    severity: str
    field: str
    message: str


@dataclass(frozen=True)
class Finding:
    severity: str
    namespace: str
    name: str
    kind: str
    field: str
    message: str
    # The workload, or the object, that an error stops.
    workload: Key

    def __str__(self) -> str:
        return f"{Key('', self.kind, self.namespace, self.name)}: {self.field}: {self.message}"

    def as_dict(self) -> dict[str, str]:
        fields = ("severity", "namespace", "name", "kind", "field", "message")
        return {field: getattr(self, field) for field in fields}
