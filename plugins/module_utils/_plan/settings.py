# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that shape a restore."""

from __future__ import annotations

from dataclasses import dataclass, fields

from .._errors import KnopsError
from .._model.objects import Object

CONCURRENCY = 16
# A Service that serves reads Ready=False while it waits, and must be given back in time, so fewer of those.
MAX_WAITING_LIVE, MAX_WAITING_NEW = 64, 256


@dataclass(frozen=True)
class Settings:
    pin_digests: bool = True
    create_namespace: bool = True
    on_conflict: str = "fail"
    overwrite: bool = False
    start_pods: bool = True
    wait: bool = True
    wait_timeout: int = 660
    max_failures: int | None = None
    concurrency: int = CONCURRENCY
    max_waiting: int | None = None
    # Whether the target rolls every Service out gradually; None where its settings cannot be read.
    rollouts: bool | None = None

    @classmethod
    def from_params(cls, params: Object) -> Settings:
        given = {field.name: params[field.name] for field in fields(cls) if params.get(field.name) is not None}
        for name, least in (("concurrency", 1), ("wait_timeout", 1), ("max_failures", 0), ("max_waiting", 0)):
            if given.get(name, least) < least:
                raise KnopsError(f"{name} is {given[name]}: set it to {least} or more.")
        return cls(**given)

    def gives_up(self, failures: int) -> bool:
        return self.max_failures is not None and failures >= max(self.max_failures, 1)

    def room_to_wait(self, is_live: bool) -> int:
        if self.max_waiting is not None:
            return self.max_waiting
        # Either option asks for care, and then a Service counts until it serves.
        if self.max_failures is not None or self.concurrency < CONCURRENCY:
            return 0
        return MAX_WAITING_LIVE if is_live else MAX_WAITING_NEW
