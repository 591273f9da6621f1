# SPDX-License-Identifier: GPL-3.0-or-later
"""The option images: check that each image is where the target will pull it, or copy it there."""

from __future__ import annotations

from collections.abc import Iterable

from ..._backup.pulled_images import Image, inventory
from ..._backup.wanted import Wanted
from ..._cluster.errors import if_allowed
from ..._core.bundle import Bundle
from ..._core.objects import Key, Object, key_of
from ..._core.parallel import each
from ..._core.problem import Effect, Problem
from ..._kinds import api
from ..feature import Feature
from ..plan.import_plan import ImportPlan
from ..plan.results import Result
from ..run.context import Run
from ..target.target import Target
from . import warnings
from .apply import transfer
from .logins import PullSecrets
from .plan import Copy, problems_of, result_of
from .skopeo import Skopeo
from .survey import survey


class Images(Feature):
    def __init__(self, params: Object) -> None:
        self._mode = params.get("images") or "skip"
        self._image_map = params.get("image_map")
        self._pin_digests = params.get("pin_digests") is not False
        self._insecure_registries = params.get("insecure_registries") or []
        self._overwrite_tags = bool(params.get("overwrite_tags"))
        self._copies: list[Copy] = []

    def plan(self, plan: ImportPlan, target: Target) -> ImportPlan:
        asks_registries = self._mode != "skip"
        if plan.is_stopped or not (asks_registries or self._image_map):
            return plan
        restored = Bundle(
            [service.source for service in plan.services.values()],
            [obj for obj in plan.wanted.bundle.objects if key_of(obj) in plan.objects],
        )
        images = inventory(plan.wanted.before_maps, restored, self._image_map, self._pin_digests)
        at_target = _logins_at_target(restored, target) if asks_registries else []
        plan = plan.with_problems(_by_their_names(images, restored, at_target))
        if self._mode == "copy" and not self._image_map:
            cause = 'images is "copy", but with no image_map no image moves, so they were only checked'
            plan = plan.with_problems([Problem("no-image-map", Effect.WARNS, cause)])
        if not asks_registries:
            return plan
        secrets, skopeo = PullSecrets(restored, at_target), Skopeo(self._insecure_registries)
        found = survey(images, secrets, skopeo, copy=self._mode == "copy", overwrite_tags=self._overwrite_tags)
        plan = plan.with_problems(found.problems)
        self._copies = [copy for copy in found.copies if copy.needed_by & {*plan.services, *plan.objects}]
        return plan

    def facts(self, plan: ImportPlan) -> Object:
        return {"images": sorted(repr((copy.target, copy.digest, copy.replaces)) for copy in self._copies)}

    def preview(self, plan: ImportPlan) -> Iterable[Result]:
        return map(result_of, self._copies)

    def before_restore(self, plan: ImportPlan, run: Run) -> ImportPlan:
        if not self._copies or plan.settings.gives_up(run.tally.failures):
            return plan
        problems = []
        for copy, failure in transfer(self._copies, Skopeo(self._insecure_registries, run.stop), run.progress):
            run.tally.record(result_of(copy, failure))
            problems += problems_of(failure, copy.vital_to, ()) if failure else []
        return plan.with_problems(problems)

    def assess(self, wanted: Wanted) -> Iterable[Problem]:
        images = inventory(wanted.before_maps, wanted.bundle, self._image_map, self._pin_digests)
        return _by_their_names(images, wanted.bundle, [])


def _by_their_names(images: list[Image], bundle: Bundle, at_target: list[Object]) -> list[Problem]:
    unmoved = [Problem("image-not-moved", Effect.WARNS, text) for text in warnings.unmoved(images)]
    return [
        *unmoved,
        *(
            Problem("no-registry-login", Effect.WARNS, text)
            for text in warnings.pull_secrets(images, bundle, at_target)
        ),
    ]


def _logins_at_target(restored: Bundle, target: Target) -> list[Object]:
    """The ServiceAccounts and pull secrets that the pods will use and the import does not bring, where we may look."""

    def read(key: Key) -> Object | None:
        return if_allowed(lambda: target.cluster.get(api.CORE[key.kind], key.namespace, key.name))

    found: list[Object] = []
    for kind in (api.SERVICE_ACCOUNT, api.SECRET):
        found += filter(None, each(read, PullSecrets(restored, found).not_held(kind)))
    return found
