# SPDX-License-Identifier: GPL-3.0-or-later
"""What stops a shift or a switch before its first write."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._core.errors import KnopsError
from .._restore.target.rights import Right, lacking, refusal


def require(cluster: Cluster, rights: Iterable[Right], role: str) -> None:
    if missing := lacking(cluster, rights):
        raise _without(role, refusal(cluster, missing))


@contextmanager
def reading_as(role: str) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        raise (_without(role, error) if error.lacks_right else error) from None


def _without(role: str, error: KnopsError) -> KnopsError:
    return KnopsError(error.cause, f"Ask for the role {role} in rbac/cutover.yaml, as docs/access.md says")


def approved(facts: object, expected: str | None) -> str:
    """The ID of the plan with these facts, unless another one was approved."""
    found = "plan-" + hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:24]
    if expected is not None and expected.strip() != found:
        raise KnopsError(
            f"The plan is not the approved one, {expected}. Nothing was written",
            "Preview again in check mode, and set expect_plan to the plan_id of that preview",
        )
    return found
