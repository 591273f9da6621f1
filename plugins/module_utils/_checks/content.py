# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_validate finds. The planner needs sound input, so this comes before it and is not in the lists."""

from __future__ import annotations

from collections.abc import Iterator

from .._model.bundle import Bundle
from .._model.problem import Effect, Problem
from .._validate.finding import ERROR
from .._validate.rules import findings


def problems(bundle: Bundle) -> Iterator[Problem]:
    for finding in findings(bundle, revisions_may_exist_at_target=True):
        effect = Effect.FAILS if finding.severity == ERROR else Effect.WARNS
        yield Problem(effect, str(finding), key=finding.workload)
