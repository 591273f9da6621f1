# SPDX-License-Identifier: GPL-3.0-or-later
"""What is checked before the first write. To add a check, write problems() in a file of its own and list it here.

A check reads the plan, and may ask the target, but writes nothing. Each sees only what the checks before it have left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from .._model.problem import Problem
from .._plan.import_plan import ImportPlan
from .._target.target import Target
from . import (
    admission,
    annotation_size,
    borrowing,
    deletions,
    domain_claims,
    holds,
    host_names,
    left_behind,
    leftovers,
    missing_kinds,
    namespace_settings,
    namespaces,
    overwritten,
    parking,
    preview,
    private_urls,
    references,
    requests,
    rights,
)

Check = Callable[[ImportPlan, Target], Iterable[Problem]]

# These run before the other objects are planned, so that those of a Service that fails here stop nothing.
OF_SERVICES: tuple[Check, ...] = (
    namespaces.problems,
    references.problems,
    borrowing.problems,
    host_names.problems,
    leftovers.problems,
    parking.problems,
)
OF_THE_WHOLE_PLAN: tuple[Check, ...] = (
    missing_kinds.problems,
    left_behind.problems,
    namespace_settings.problems,
    domain_claims.problems,
    preview.problems,
    annotation_size.problems,
    admission.problems,
    requests.problems,
    deletions.problems,
    deletions.not_asked_for,
    rights.problems,
    overwritten.problems,
    private_urls.problems,
    holds.problems,
)
# With "state: absent", these alone.
OF_DELETIONS: tuple[Check, ...] = (deletions.problems, rights.problems)
