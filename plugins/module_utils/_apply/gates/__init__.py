# SPDX-License-Identifier: GPL-3.0-or-later
"""What the Revisions must pass before traffic moves to them. To add a gate, write it in a file and list it here.

A gate returns once it is passed, and raises a KnopsError where it cannot be. The Revisions exist by then.
"""

from __future__ import annotations

from collections.abc import Callable

from ..writer import ServiceWriter
from . import ready, requests

GATES: tuple[Callable[[ServiceWriter], None], ...] = (requests.ask, ready.wait)


def pass_all(writer: ServiceWriter) -> None:
    for gate in GATES:
        gate(writer)
