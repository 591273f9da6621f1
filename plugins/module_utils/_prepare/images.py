# SPDX-License-Identifier: GPL-3.0-or-later
"""Add to a plan what is amiss with its images, and which of them to copy."""

from __future__ import annotations

from dataclasses import replace

from .._cluster import kinds
from .._cluster.errors import if_allowed
from .._cluster.parallel import each
from .._images import warnings
from .._images.inventory import inventory
from .._images.logins import PullSecrets
from .._images.skopeo import Skopeo
from .._images.survey import survey
from .._model.bundle import Bundle
from .._model.objects import Key, Object, key_of
from .._model.problem import Effect, Problem
from .._plan.import_plan import ImportPlan
from .._plan.settings import Images
from .._target.target import Target


def with_images(plan: ImportPlan, target: Target) -> ImportPlan:
    settings, wanted = plan.settings, plan.wanted
    asks_registries = settings.images is not Images.SKIP
    if plan.is_stopped or not (asks_registries or settings.image_map):
        return plan
    restored = Bundle(
        [service.source for service in plan.services.values()],
        [obj for obj in wanted.bundle.objects if key_of(obj) in plan.objects],
    )
    images = inventory(wanted.before_maps, restored, settings.image_map, settings.pin_digests)
    at_target = _logins_at_target(restored, target) if asks_registries else []
    texts = [*warnings.unmoved(images), *warnings.pull_secrets(images, restored, at_target)]
    if settings.images is Images.COPY and not settings.image_map:
        texts.append('images is "copy", but with no image_map no image moves, so they were only checked.')
    plan = plan.with_problems(Problem(Effect.WARNS, text) for text in texts)
    if not asks_registries:
        return plan

    found = survey(
        images,
        PullSecrets(restored, at_target),
        Skopeo(settings.insecure_registries),
        copy=settings.images is Images.COPY,
        overwrite_tags=settings.overwrite_tags,
    )
    plan = plan.with_problems(found.problems)
    remaining = {*plan.services, *plan.objects}
    return replace(plan, images=tuple(copy for copy in found.copies if copy.needed_by & remaining))


def _logins_at_target(restored: Bundle, target: Target) -> list[Object]:
    """The ServiceAccounts and pull secrets that the pods will use and the import does not bring, where we may look."""

    def read(key: Key) -> Object | None:
        return if_allowed(lambda: target.cluster.get(kinds.CORE[key.kind], key.namespace, key.name))

    found: list[Object] = []
    for kind in ("ServiceAccount", "Secret"):
        found += filter(None, each(read, PullSecrets(restored, found).not_held(kind)))
    return found
