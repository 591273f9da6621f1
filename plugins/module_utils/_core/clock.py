# SPDX-License-Identifier: GPL-3.0-or-later
"""The time, always in UTC."""

from __future__ import annotations

from datetime import datetime, timezone


def now() -> datetime:
    return datetime.now(timezone.utc)


def timestamp() -> str:
    """As Kubernetes writes it."""
    return now().strftime("%Y-%m-%dT%H:%M:%SZ")
