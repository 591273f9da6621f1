# SPDX-License-Identifier: GPL-3.0-or-later
"""Compare a target with what is wanted. Nothing is written; a dry run only tells a default from a difference."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .._backup.wanted import Wanted
from .._cluster.errors import ApiError
from .._core.bundle import Workload
from .._core.changes import Difference
from .._core.errors import KnopsError
from .._core.objects import Key, Object, condition, is_ready, key_of
from .._core.parallel import each
from .._core.parts import ServiceParts
from .._core.progress import Progress
from .drift import comparison, metadata
from .drift.record import was_imported
from .objects.plan import left_alone
from .plan.planner import with_renames
from .services import dry_run
from .services.plan import matching, readiness
from .services.plan.compare import Defaults, template_changes
from .services.plan.differences import differences
from .settings import Settings
from .target.state import TargetState
from .target.target import Target


@dataclass(frozen=True)
class Verification:
    """What kn_verify has read."""

    wanted: Wanted
    state: TargetState
    target: Target
    settings: Settings
    progress: Progress


@dataclass(frozen=True)
class Comparison:
    # By the workload or object that they concern.
    faults: dict[Key, list[Difference]] = field(default_factory=dict)
    unchecked: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The Services that only the target has.
    further_services: list[tuple[Workload, ServiceParts]] = field(default_factory=list)

    def joined(self, other: Comparison) -> Comparison:
        return Comparison(
            {key: [*self.faults.get(key, []), *other.faults.get(key, [])] for key in self.faults | other.faults},
            [*self.unchecked, *other.unchecked],
            [*self.warnings, *other.warnings],
            [*self.further_services, *other.further_services],
        )

    @property
    def differences(self) -> list[Object]:
        """As the modules return them."""
        return [
            {"namespace": key.namespace, **fault._asdict()} for key, found in self.faults.items() for fault in found
        ]


def compare(
    target: Target,
    state: TargetState,
    workloads: list[Workload],
    objects: list[Object],
    settings: Settings,
    known: Mapping[Key, Defaults],
) -> Comparison:
    """known has what earlier dry runs have shown."""

    def with_dry_runs(workload: Workload) -> tuple[Workload, list[Difference]]:
        parts = state.parts(workload.key)
        defaults = _learn(target, workload, parts, settings, known.get(workload.key, Defaults()))
        return differences(workload, parts, settings, defaults)

    found = {w.key: differences(w, state.parts(w.key), settings, known.get(w.key, Defaults())) for w in workloads}
    doubtful = [workload for workload in workloads if found[workload.key][1]]
    found.update(zip([workload.key for workload in doubtful], each(with_dry_runs, doubtful), strict=True))
    faults = {key: listed for key, (_workload, listed) in found.items()}
    renames: dict[str, dict[str, str]] = defaultdict(dict)
    for workload in workloads:
        pairs = zip(workload.revisions, found[workload.key][0].revisions, strict=True)
        renames[workload.namespace] |= {old.name: new.name for old, new in pairs if old.name != new.name}
    unchecked = []
    for obj in objects:
        key = key_of(obj)
        if key in state.unreadable:
            unchecked.append(f"{key}: we may not list them")
        elif "sealedData" in obj and key in state.objects:
            faults[key] = _of_object(_with_values_of(state.objects[key], obj), state.objects[key], settings)
            unchecked.append(f"the values of {key}: they are sealed, and identity is not set")
        else:
            faults[key] = _of_object(with_renames(obj, renames), state.objects.get(key), settings)
    own = [obj for obj in objects if key_of(obj) in state.objects and not was_imported(state.objects[key_of(obj)])]
    drifts = {key_of(obj): comparison.of_object(obj, state.objects[key_of(obj)]) for obj in own}
    return Comparison(faults, unchecked, [text for key, drift in drifts.items() for text in left_alone(key, drift)])


def _with_values_of(found: Object, sealed: Object) -> Object:
    """The sealed Secret with the target's values, so that its type and the names of its keys are still compared."""
    values = found.get("data") or {}
    data = {name: values.get(name, "sealed") for name in sealed["sealedData"]}
    has = metadata.entries(found, "annotations")
    annotations = {name: has.get(name, "sealed") for name in sealed.get("sealedAnnotations", {})}
    plain = {name: value for name, value in sealed.items() if not name.startswith("sealed")} | {"data": data}
    return metadata.with_entries(plain, "annotations", annotations)


def _of_object(wanted: Object, found: Object | None, settings: Settings) -> list[Difference]:
    key = key_of(wanted)
    if found is None:
        return [Difference(key.kind, key.name, "exists", True, False)]
    faults = [Difference.of(key.kind, key.name, c) for c in comparison.of_object(wanted, found).changes]
    if key.kind == "Route" and settings.wait and not is_ready(found):
        faults.append(
            Difference(key.kind, key.name, "status.conditions[Ready]", "True", readiness.said(condition(found)))
        )
    return faults


def _learn(target: Target, workload: Workload, parts: ServiceParts, settings: Settings, known: Defaults) -> Defaults:
    existing = parts.of_kind(workload.kind)
    if existing is None or parts.is_held:
        return known
    try:
        if template_changes(workload, existing, known):
            known = replace(known, template=dry_run.template(target.cluster, workload, parts))
        doubtful = set(matching.match(workload, parts, settings, known).differing)
        doubtful |= {revision.name for revision in workload.revisions if revision.name_guessed}
        specs = dry_run.revisions(target.cluster, workload, parts, settings, doubtful - known.specs.keys())
        return replace(known, specs=known.specs | specs)
    except KnopsError as error:
        if isinstance(error, ApiError) and not error.lacks_right:
            raise
        return replace(known, lenient=True)
