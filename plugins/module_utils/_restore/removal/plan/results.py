# SPDX-License-Identifier: GPL-3.0-or-later
"""The results of the objects that a run deletes, replaces or keeps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...._core.errors import KnopsError
from ...._core.outcome import Outcome
from ...plan.import_plan import ImportPlan
from ...plan.results import ObjectResult, Result, ServiceResult
from ...settings import OnTargetChanged, Settings, State
from .removal import DeletionCandidate, KeepReason, KeptObject, RemovalPlan

# The Service that failed may be the one that takes the place of a pruned one.
AFTER_FAILURE = "something could not be restored"


def of(candidate: DeletionCandidate, outcome: Outcome, message: str) -> Result:
    changes = [_deletion(candidate)] if outcome is Outcome.PRUNED else []
    if candidate.workload is None or candidate.parts is None:
        return ObjectResult(candidate.key, outcome, message, changes)
    served = candidate.parts.served
    traffic = [] if outcome is Outcome.PRUNED else served
    return ServiceResult(candidate.workload, outcome, message, traffic=traffic, traffic_before=served, changes=changes)


def _deletion(candidate: DeletionCandidate) -> str:
    along = [*sorted(candidate.parts.revisions if candidate.parts else []), *map(str, candidate.dependents)]
    return f"delete {candidate.key.kind} {candidate.key.name}" + (f", with {', '.join(along)}" if along else "")


def _why(settings: Settings) -> str:
    return "state is absent" if settings.state is State.ABSENT else "the source no longer has it"


def pruned(candidate: DeletionCandidate, settings: Settings) -> Result:
    return of(candidate, Outcome.PRUNED, _why(settings))


def of_kept(kept: KeptObject, settings: Settings) -> Result:
    fails = kept.reason is KeepReason.CHANGED and settings.on_target_changed is OnTargetChanged.FAIL
    return of(kept.candidate, Outcome.FAILED if fails else Outcome.KEPT, sentence(kept, settings))


def sentence(kept: KeptObject, settings: Settings) -> str:
    cause = f"{kept.candidate.title} is not deleted although {_why(settings)}: {kept.cause}"
    return str(KnopsError(cause, kept.way_out))


def left_out(plan: ImportPlan, removal: RemovalPlan) -> Iterator[Result]:
    if plan.settings.state is State.ABSENT:
        yield from _not_ours(plan, removal)
    yield from (of_kept(kept, plan.settings) for kept in removal.kept.values())


def _not_ours(plan: ImportPlan, removal: RemovalPlan) -> Iterator[Result]:
    """Yields a result for each selected Service that "state: absent" finds absent, or not made by this origin."""
    for workload in plan.wanted.bundle.workloads:
        if workload.key not in plan.target.services:
            yield ServiceResult(workload, Outcome.UNCHANGED, "the target does not have it")
        elif workload.key not in removal.deletions and workload.key not in removal.kept:
            why = f"not deleted, since no import of origin {plan.settings.origin} made it."
            yield ServiceResult(workload, Outcome.SKIPPED, why, warnings=[why])


def warnings(removal: RemovalPlan, settings: Settings) -> list[str]:
    """Returns a warning for each kept object, unless it is only still in use, as by an old Revision."""
    news = (of_kept(entry, settings) for entry in removal.kept.values() if entry.reason is not KeepReason.IN_USE)
    return [result.message for result in news if result.outcome is Outcome.KEPT]


def not_started(removal: RemovalPlan, why: str) -> Iterator[Result]:
    for candidate in removal.deletions.values():
        yield of(candidate, Outcome.SKIPPED, f"not deleted, since {why}.")


def as_replaced(result: ServiceResult, old: DeletionCandidate, check_mode: bool) -> ServiceResult:
    """Turns the result of a creation into that of an update, for a Service that was deleted first."""
    note = f"made again at the source, so the target's {'would be' if check_mode else 'was'} deleted first."
    return replace(
        result,
        outcome=Outcome.UPDATED if result.outcome is Outcome.CREATED else result.outcome,
        traffic_before=old.parts.served if old.parts else [],
        changes=[_deletion(old), *result.changes],
        warnings=[note, *result.warnings],
    )
