# SPDX-License-Identifier: GPL-3.0-or-later
"""The deletions are few enough and the target accepts them. What will miss a deleted Service is named."""

from __future__ import annotations

from collections.abc import Iterator

from .._bundle import behind
from .._cluster import kinds
from .._cluster.errors import ApiError
from .._cluster.parallel import each
from .._model.objects import key_of, uid
from .._model.problem import Effect, Problem
from .._plan import removal_scope
from .._plan.import_plan import ImportPlan
from .._plan.removal import Made
from .._target.target import Target


def problems(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    removal, most = plan.removal, plan.settings.max_prune
    services = removal.deleted_services
    if len(services) > most:
        cause = (
            f"The run would delete {len(services)} Service(s), and max_prune is {most}: "
            f"{behind.some(made.title for made in services)}"
        )
        yield Problem(Effect.STOPS_RUN, cause, f"If that is right, set max_prune to {len(services)}")
        return

    def refusal(made: Made) -> Problem | None:
        try:
            target.cluster.delete(made.kind, made.key.namespace, made.key.name, uid=uid(made.found), dry_run=True)
        except ApiError as error:
            # The check of the rights names a missing one, with all others.
            if error.lacks_right:
                return None
            if not error.is_refusal:
                raise
            cause = f"The target refuses to delete {made.key}: {error.detail}"
            return Problem(Effect.STOPS_RUN, cause, "Allow that at the target, or put its Service in exclude")
        return None

    yield from filter(None, each(refusal, [*removal.deletions.values(), *removal.replaced.values()]))
    yield from (Problem(Effect.WARNS, text) for text in removal.missed)


def not_asked_for(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    """Without prune, name the Services that live on. They have been read anyway."""
    if plan.settings.prune:
        return
    namespaces = {key.namespace for key in plan.target.services}
    services = {key_of(obj): obj for name in namespaces for obj in target.cache.all(kinds.SERVICE, name).values()}
    gone = removal_scope.not_in_source(plan.wanted, services.values(), plan.settings.origin)
    if titles := [f"{key.namespace}/{key.name}" for key in gone if plan.wanted.covers(key, services[key])]:
        cause = f"The source no longer has {behind.some(titles)}, which an import made at the target"
        yield Problem(Effect.WARNS, cause, "Set prune to delete what the source no longer has")
