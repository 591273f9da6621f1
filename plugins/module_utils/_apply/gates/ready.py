# SPDX-License-Identifier: GPL-3.0-or-later
"""Each Revision that traffic needs is Ready."""

from __future__ import annotations

from ..._plan import readiness
from ..writer import ServiceWriter


def wait(writer: ServiceWriter) -> None:
    writer.until(lambda parts: readiness.revisions(writer.plan, parts), idle=True)
