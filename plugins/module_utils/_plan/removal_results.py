# SPDX-License-Identifier: GPL-3.0-or-later
"""What a run reports of the things that it deletes, replaces or spares."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._errors import KnopsError
from .._model.outcome import Outcome
from .import_plan import ImportPlan
from .removal import Made, Reason, Spared
from .results import ObjectResult, Result, ServiceResult
from .settings import OnTargetChanged, Settings, State

# The Service that failed may be the one that takes the place of a pruned one.
AFTER_FAILURE = "something could not be restored"


def of(made: Made, outcome: Outcome, message: str) -> Result:
    changes = [_deletion(made)] if outcome is Outcome.PRUNED else []
    if made.workload is None or made.parts is None:
        return ObjectResult(made.key, outcome, message, changes)
    served = made.parts.served
    traffic = [] if outcome is Outcome.PRUNED else served
    return ServiceResult(made.workload, outcome, message, traffic=traffic, traffic_before=served, changes=changes)


def _deletion(made: Made) -> str:
    revisions = sorted(made.parts.revisions) if made.parts else []
    return f"delete {made.key.kind} {made.key.name}" + (f", with {', '.join(revisions)}" if revisions else "")


def _why(settings: Settings) -> str:
    return "state is absent" if settings.state is State.ABSENT else "the source no longer has it"


def pruned(made: Made, settings: Settings) -> Result:
    return of(made, Outcome.PRUNED, _why(settings))


def of_spared(spared: Spared, settings: Settings) -> Result:
    fails = spared.reason is Reason.CHANGED and settings.on_target_changed is OnTargetChanged.FAIL
    return of(spared.made, Outcome.FAILED if fails else Outcome.KEPT, sentence(spared, settings))


def sentence(spared: Spared, settings: Settings) -> str:
    cause = f"{spared.made.title} is not deleted although {_why(settings)}: {spared.cause}"
    return str(KnopsError(cause, spared.way_out))


def left_out(plan: ImportPlan) -> Iterator[Result]:
    return (of_spared(spared, plan.settings) for spared in plan.removal.spared.values())


def warnings(plan: ImportPlan) -> list[str]:
    """It is no news that an old Revision still uses an old ConfigMap."""
    spared = plan.removal.spared.values()
    news = (of_spared(entry, plan.settings) for entry in spared if entry.reason is not Reason.IN_USE)
    return [result.message for result in news if result.outcome is Outcome.KEPT]


def planned(plan: ImportPlan) -> Iterator[Result]:
    if plan.failed:
        return not_started(plan, AFTER_FAILURE)
    return (pruned(made, plan.settings) for made in plan.removal.deletions.values())


def not_started(plan: ImportPlan, why: str) -> Iterator[Result]:
    for made in plan.removal.deletions.values():
        yield of(made, Outcome.SKIPPED, f"{made.title}: not deleted, since {why}.")


def as_replaced(result: ServiceResult, old: Made, check_mode: bool) -> ServiceResult:
    """The result of a creation, for a Service that was deleted first."""
    note = f"made again at the source, so the target's {'would be' if check_mode else 'was'} deleted first."
    return replace(
        result,
        outcome=Outcome.UPDATED if result.outcome is Outcome.CREATED else result.outcome,
        traffic_before=old.parts.served if old.parts else [],
        changes=[_deletion(old), *result.changes],
        warnings=[note, *result.warnings],
    )
