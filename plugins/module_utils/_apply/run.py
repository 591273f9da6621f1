# SPDX-License-Identifier: GPL-3.0-or-later
"""What the stages of one run share."""

from __future__ import annotations

import secrets
import threading
from dataclasses import dataclass, field
from datetime import datetime, timezone

from .._progress import Progress
from .._target.target import Target
from .tally import Tally


def _hold_mark() -> str:
    """What "kubectl describe" shows of a hold. The last word tells two runs apart."""
    return (
        f"Held by knops.knative.kn_import since {datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC, so deploys have no "
        "effect. If no import is running, run restore.yml or migrate.yml again, which finishes it. "
        f"(run {secrets.token_hex(4)})"
    )


@dataclass(frozen=True)
class Run:
    target: Target
    progress: Progress
    tally: Tally
    # Set once the user has asked the run to end.
    stop: threading.Event
    # The value of the hold annotation on what this run holds.
    mark: str = field(default_factory=_hold_mark)
