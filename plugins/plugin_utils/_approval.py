# SPDX-License-Identifier: GPL-3.0-or-later
"""How the plan that a preview showed reaches the run that was approved."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..module_utils._core.errors import KnopsError
from ._settings import as_map, is_unset


def artifact(host: str) -> str:
    """One name for each host: AWX merges the artifacts of a job's slices by their names, and no deeper."""
    return "migrate_previewed_plan" + ("" if host == "localhost" else "_" + re.sub(r"\W", "_", host, flags=re.ASCII))


def given_plan(value: Any, host: str) -> str | None:
    """migrate_expect_plan is one plan_id, or a map with one for each host."""
    if is_unset(value):
        return None
    if not isinstance(value, Mapping) and not set(str(value)) & set("={"):
        return str(value).strip()
    plan = as_map(value).get(host)
    if is_unset(plan):
        raise KnopsError(
            f"migrate_expect_plan has no plan for {host}", f"add {host}=ITS_PLAN_ID, or leave it out with --limit"
        )
    return str(plan).strip()


def previewed_plan(variables: Mapping[str, Any], host: str) -> str:
    plan = variables.get(artifact(host))
    if is_unset(plan):
        raise KnopsError(
            f"migrate_require_preview is set, and no preview has handed on a plan for {host}",
            "run this job in a workflow after its preview, or set migrate_expect_plan to the preview's plan_id",
        )
    return str(plan)
