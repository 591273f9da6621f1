# SPDX-License-Identifier: GPL-3.0-or-later
"""What a cluster's refusal says to the user."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from .._core.errors import KnopsError
from . import roles
from .retry import Failure

T = TypeVar("T")


class ApiError(KnopsError):
    """detail is the server's own text, with Secret values masked."""

    def __init__(self, action: str, cluster: str, failure: Failure) -> None:
        self.status, self.reason, self.detail = failure.status, failure.reason, failure.detail
        # True only where the authorizer refused. Policies and quotas answer 403 too.
        self.lacks_right = failure.lacks_right
        # The server heard us and said no, so asking again would not help. A missing right is one such case.
        self.is_refusal = failure.status in (400, 403, 413, 422) or failure.is_from_policy
        why, way_out = _explain(failure, cluster)
        super().__init__(f"Cannot {action} at {cluster}: {why}", way_out)


def if_allowed(read: Callable[[], T]) -> T | None:
    """What read returns, or None where we lack the right to it."""
    try:
        return read()
    except ApiError as error:
        if error.lacks_right:
            return None
        raise


def _explain(failure: Failure, cluster: str) -> tuple[str, str]:
    detail = failure.detail.rstrip(".")
    if failure.status == 0:
        return f"it cannot be reached ({detail})", "check the address, the network and the proxy settings"
    if failure.status == 401 and not failure.is_from_policy:
        why = "it rejects the credentials (401 Unauthorized), which may have expired"
        return why, "log in again or get a new token"
    if failure.lacks_right:
        return detail, roles.way_out(cluster, roles.in_refusal(detail))
    if failure.is_passing and failure.status != 409:
        return f"it keeps answering {failure.status} ({detail})", "run again when the cluster is well"
    return detail, ""
