# SPDX-License-Identifier: GPL-3.0-or-later
"""Restore one workload: carry out its plan, plan again where the target has moved, and clean up after a failure."""

from __future__ import annotations

from .._errors import KnopsError
from .._model.parts import ServiceParts
from .._plan.decide import plan_again
from . import steps, undo
from .writer import Replaced, ServiceWriter, Stale, TakenOver

_ROUNDS = 5


def converge(writer: ServiceWriter) -> KnopsError | None:
    """Returns what went wrong. Its way out ends with the state that the Service is left in."""
    try:
        _until_done(writer)
    except Replaced as error:
        return error
    except KnopsError as error:
        state = undo.after_failure(writer)
        return KnopsError(error.cause, ". ".join(filter(None, (error.way_out.removesuffix("."), state))))
    except Exception:
        undo.after_failure(writer)
        raise
    return None


def _until_done(writer: ServiceWriter) -> None:
    def other_import(parts: ServiceParts) -> str | None:
        return None if parts.hold in (None, writer.mark) else "another import to end"

    for rounds_left in reversed(range(_ROUNDS)):
        try:
            steps.forward(writer)
            return
        except Stale as error:
            if not rounds_left:
                raise KnopsError(error.cause, "Run again when nothing else writes to it") from None
            writer.holds = False
            writer.warnings.append(f"{error} The import planned again, and has put the backup's state over that.")
            if isinstance(error, TakenOver):
                # The newer import goes first. Looking again afterwards mends what a late write of ours has done.
                writer.until(other_import, idle=True)
        writer.target.settle([writer.plan.workload], writer.seconds)
        writer.follow(plan_again(writer.plan, writer.look()))
