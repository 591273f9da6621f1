# SPDX-License-Identifier: GPL-3.0-or-later
"""What switching does to one object that acts by itself."""

from __future__ import annotations

import shlex
from dataclasses import dataclass

from ..._backup import dormancy
from ..._core import names
from ..._core.errors import KnopsError
from ..._core.objects import Key, Object, annotation
from ..._kinds import api, handler_of
from ..._kinds.api import Kind
from ..._kinds.switch import Switch
from ..._restore.drift import record
from ..reverting import refuse_reverted

# A schedule is switched off between these seconds of a minute: after one tick has fired, and in time for the other
# cluster to be switched on before the next.
_FIRST_SECOND, _LAST_SECOND = 5, 15


@dataclass(frozen=True)
class Switching:
    kind: Kind
    key: Key
    # As the cluster has it, and the ConfigMap in which it is held back. A run that was killed may have left both.
    stored: Object | None
    record: Object | None
    on: bool

    @property
    def switch(self) -> Switch | None:
        return handler_of(self.key).switch

    @property
    def was_active(self) -> bool:
        return self.stored is not None and not dormancy.is_off(self.stored)

    @property
    def is_active(self) -> bool:
        """Afterwards."""
        return self.on or (self.was_active and not self.switch)

    @property
    def is_write(self) -> bool:
        has_leftovers = bool(self.record or annotation(self.stored, names.DORMANT))
        return self.was_active != self.is_active or (self.on and has_leftovers)

    @property
    def removal(self) -> str:
        """The command with which a person takes away what has no switch, and keeps a copy."""
        named = shlex.join([self.kind.resource, self.key.name, "--namespace", self.key.namespace])
        file = shlex.quote(f"{self.key.namespace}-{self.kind.plural}-{self.key.name}.yaml")
        return f"kubectl get {named} -o yaml > {file} && kubectl delete {named}"

    def check(self) -> str | None:
        """Refuses what would go on acting in both clusters. Returns a warning, if there is one."""
        if self.on or not self.was_active:
            return None
        if self.switch:
            refuse_reverted(self.stored or {})
            return None
        if api.DOMAIN_MAPPING.has(self.key):
            return f"{self.key} stays, for as long as DNS may send callers here. Afterwards, run: {self.removal}"
        raise KnopsError("it has no switch, and would act in both clusters", f"First run `{self.removal}`")


def needs_mark(service: Object, on: bool) -> bool:
    """An activated copy is marked, so that the sync that made it leaves it alone."""
    return bool(annotation(service, names.ACTIVATED)) != (on and record.was_imported(service))


def seconds_until_calm(now: float) -> float:
    return 0 if _FIRST_SECOND <= now % 60 <= _LAST_SECOND else (_FIRST_SECOND - now) % 60
