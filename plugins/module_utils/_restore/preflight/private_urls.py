# SPDX-License-Identifier: GPL-3.0-or-later
"""Say which Services get the cluster-local label, since only their URL showed them to be private."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ..._core import names
from ..._core.lists import some
from ..._core.problem import Effect, Problem
from ..plan.import_plan import ImportPlan
from ..services.plan.visibility import is_local_url
from ..target.target import Target

_PUBLISH = {"merge": {"metadata": {"labels": {names.VISIBILITY: None}}}}


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    titles = [service.workload.title for service in plan.changing if service.gets_private_label]
    if not titles:
        return
    if all(is_local_url(workload.url) for workload in plan.wanted.bundle.workloads if workload.url):
        why = "No selected Service had a public URL at the source, which may have had no public domain at all"
    else:
        why = "The source's config-domain kept some Services private, without a label"
    yield Problem(
        "kept-private",
        Effect.WARNS,
        f"{why}. So that the target does not publish them, these get the label {names.VISIBILITY}: {some(titles)}",
        f"To publish them, add this to patches: {json.dumps(_PUBLISH)}",
    )
