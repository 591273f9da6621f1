# SPDX-License-Identifier: GPL-3.0-or-later
"""What a cluster's refusal says to the user."""

from __future__ import annotations

from .._errors import KnopsError
from .retry import Failure


class ApiError(KnopsError):
    def __init__(self, action: str, cluster: str, failure: Failure) -> None:
        self.status, self.reason, self.detail = failure.status, failure.reason, failure.detail
        super().__init__(f"Cannot {action} at {cluster}: {_explain(failure)}")

    @property
    def lacks_right(self) -> bool:
        return _lacks_right(self.status, self.detail)

    @property
    def is_refusal(self) -> bool:
        """The server heard us and objects to the content."""
        return self.status in (400, 403, 413, 422) or "denied the request" in self.detail


def _lacks_right(status: int, detail: str) -> bool:
    # Policies and quotas answer 403 too.
    return status == 403 and (" cannot " in detail or "denied the request" not in detail) and "User " in detail


def _explain(failure: Failure) -> str:
    detail = failure.detail.rstrip(".")
    if failure.status == 0:
        return f"it cannot be reached ({detail}); check the address, the network and the proxy settings."
    if failure.status == 401:
        return "it rejects the credentials (401 Unauthorized), which may have expired; log in again or get a new token."
    if _lacks_right(failure.status, detail):
        return f"{detail}; ask for the rights that docs/rights.md lists."
    if failure.is_passing:
        return f"it keeps answering {failure.status} ({detail}); run again when the cluster is well."
    return f"{detail}."
