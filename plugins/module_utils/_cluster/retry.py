# SPDX-License-Identifier: GPL-3.0-or-later
"""The one retry policy."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass, field

ATTEMPTS = 14
# A server that never answered is more likely a wrong address than a bad moment.
ATTEMPTS_UNREACHED = 3
# For a read that the run can do without. The pauses add up to about a second.
ATTEMPTS_IMPATIENT = 5
_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 8.0
_LONGEST_ASKED = 60.0

# The server starts a policy's message with the policy's name, so no policy can pass for the authorizer.
_AUTHORIZER = re.compile(r'(\S+( "[^"]*")? is )?forbidden: User "(?:[^"\\]|\\.)*" cannot \S+ (resource|path) "')
_POLICY = re.compile(r"denied the request|ValidatingAdmissionPolicy .* denied request")


@dataclass(frozen=True)
class Failure:
    """An error reply, or with status 0 the lack of any."""

    status: int
    reason: str
    detail: str
    retry_after: str = ""
    # The server's text before Secret values were masked in it. It is never shown.
    unmasked: str | None = field(default=None, repr=False)

    @property
    def lacks_right(self) -> bool:
        return self.status == 403 and bool(_AUTHORIZER.match(self._text))

    @property
    def is_from_policy(self) -> bool:
        """A policy chooses its own status, which then does not mean what it usually does."""
        return bool(_POLICY.search(self._text))

    @property
    def is_passing(self) -> bool:
        if self.is_from_policy:
            return False
        # A conflict on a write that names no resource version is between the server's own attempts.
        if self.status == 409:
            return self.reason != "AlreadyExists"
        # A webhook that times out shows as 500.
        return self.status in (0, 408, 429) or self.status >= 500

    @property
    def is_broken_api(self) -> bool:
        """One API is out of order, as opposed to the link or the whole server being busy."""
        # A kind whose conversion webhook is down never fills its cache, and the server then answers 429.
        return self.status >= 500 or (self.status == 429 and "storage is (re)initializing" in self._text)

    @property
    def _text(self) -> str:
        return self.unmasked or self.detail


def backoff(attempt: int) -> float:
    return min(_FIRST_PAUSE * 2.0**attempt, _LONGEST_PAUSE) * random.uniform(0.5, 1)


def pause(failure: Failure, attempt: int) -> float:
    """Seconds to wait after this many attempts."""
    asked = float(failure.retry_after) if failure.retry_after.isdecimal() else 0.0
    return max(backoff(attempt), min(asked, _LONGEST_ASKED))
