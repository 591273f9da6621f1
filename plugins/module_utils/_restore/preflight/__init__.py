# SPDX-License-Identifier: GPL-3.0-or-later
"""The preflight: what is checked before the first write. To add to it, write problems() in a file and list it here.

Each function reads the plan, and may ask the target, but writes nothing. It sees only what those before it have left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..._core.problem import Problem
from ..plan.import_plan import ImportPlan
from ..target.target import Target
from . import (
    admission,
    annotation_size,
    borrowing,
    domain_claims,
    holds,
    host_names,
    left_behind,
    leftovers,
    missing_kinds,
    namespaces,
    overwritten,
    parking,
    preview,
    private_urls,
    references,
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
OF_OBJECTS: tuple[Check, ...] = (
    missing_kinds.problems,
    left_behind.problems,
    namespaces.lacking_settings,
    domain_claims.problems,
    preview.problems,
    annotation_size.problems,
    admission.problems,
)
# These only warn, of what is in the plan once the features and the rights have had their say.
OF_THE_FINAL_PLAN: tuple[Check, ...] = (overwritten.problems, private_urls.problems, holds.problems)
