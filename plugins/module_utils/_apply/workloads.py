# SPDX-License-Identifier: GPL-3.0-or-later
"""Restore one workload: carry out its plan, plan again where the target has moved, and clean up after a failure."""

from __future__ import annotations

from collections.abc import Callable

from .._errors import KnopsError
from .._plan.plan import Plan
from . import orders, undo
from .work import Replaced, Stale, TakenOver, Work

_ROUNDS = 5


def restore(work: Work, replan: Callable[[], Plan], wait: bool) -> str:
    """Returns what went wrong, or ""."""
    try:
        _converge(work, replan, wait)
    except Replaced as error:
        return str(error)
    except KnopsError as error:
        return f"{error} {undo.after_failure(work)}".strip()
    except Exception:
        undo.after_failure(work)
        raise
    return ""


def _converge(work: Work, replan: Callable[[], Plan], wait: bool) -> None:
    for rounds_left in reversed(range(_ROUNDS)):
        try:
            orders.carry_out(work, wait)
            return
        except Stale as error:
            if not rounds_left:
                raise KnopsError(f"{error} Run again when nothing else writes to it.") from None
            work.holds = False
            work.warnings.append(f"{error} The import planned again, and has put the backup's state over that.")
            if isinstance(error, TakenOver):
                # The newer import goes first. Looking again afterwards mends what a late write of ours has done.
                work.until(lambda site: "another import to end" if site.hold not in ("", work.mark) else "", idle=True)
        work.target.settle([work.plan.workload], work.seconds)
        work.look()
        work.follow(replan())
