# SPDX-License-Identifier: GPL-3.0-or-later
"""The one retry policy."""

from __future__ import annotations

import random
from dataclasses import dataclass

ATTEMPTS = 14
# A server that never answered is more likely a wrong address than a bad moment.
ATTEMPTS_UNREACHED = 3
_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 8.0
_LONGEST_ASKED = 60.0


@dataclass(frozen=True)
class Failure:
    """An error reply, or with status 0 the lack of any."""

    status: int
    reason: str
    detail: str
    retry_after: str = ""

    @property
    def is_passing(self) -> bool:
        # A webhook that times out shows as 500. No write of ours names a resource version, so a conflict
        # is between the server's own attempts, and trying again is safe.
        if self.status == 409:
            return self.reason != "AlreadyExists"
        return self.status in (0, 408, 429) or (self.status >= 500 and "denied the request" not in self.detail)


def pause(failure: Failure, attempt: int) -> float:
    """Seconds to wait after this many attempts."""
    backoff = min(_FIRST_PAUSE * 2.0**attempt, _LONGEST_PAUSE) * random.uniform(0.5, 1)
    asked = float(failure.retry_after) if failure.retry_after.isdecimal() else 0.0
    return max(backoff, min(asked, _LONGEST_ASKED))
