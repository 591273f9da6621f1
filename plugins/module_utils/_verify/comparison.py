# SPDX-License-Identifier: GPL-3.0-or-later
"""Compare a target with what is wanted. It writes nothing; a dry run only tells a default from a difference."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .._cluster.errors import ApiError
from .._cluster.parallel import each
from .._errors import KnopsError
from .._model.bundle import Workload
from .._model.objects import Key, Object, condition, is_ready, key_of
from .._model.parts import ServiceParts
from .._plan import matching, object_plan, readiness
from .._plan.compare import Defaults, template_changes
from .._plan.invariant import Fault
from .._plan.planner import with_renames
from .._plan.settings import Settings
from .._plan.target_state import TargetState
from .._target import dry_run
from .._target.target import Target
from .differences import differences


@dataclass(frozen=True)
class Comparison:
    # By the workload or object that they concern.
    faults: dict[Key, list[Fault]]
    unchecked: list[str]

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

    def with_dry_runs(workload: Workload) -> tuple[Workload, list[Fault]]:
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
        if not state.may_list(key):
            unchecked.append(f"{key}: we may not list them")
        elif "sealedData" in obj and key in state.objects:
            faults[key] = _of_object(_with_values_of(state.objects[key], obj), state.objects[key], settings)
            unchecked.append(f"the values of {key}: they are sealed, and identity is not set")
        else:
            faults[key] = _of_object(with_renames(obj, renames), state.objects.get(key), settings)
    return Comparison(faults, unchecked)


def _with_values_of(found: Object, sealed: Object) -> Object:
    """The sealed Secret with the target's values, so that its type and the names of its keys are still compared."""
    values = found.get("data") or {}
    data = {name: values.get(name, "sealed") for name in sealed["sealedData"]}
    return {field: value for field, value in sealed.items() if not field.startswith("sealed")} | {"data": data}


def _of_object(wanted: Object, found: Object | None, settings: Settings) -> list[Fault]:
    key = key_of(wanted)
    if found is None:
        return [Fault(key.kind, key.name, "exists", True, False)]
    faults = [Fault(key.kind, key.name, c.field, c.new, c.old) for c in object_plan.differences(wanted, found)]
    if key.kind == "Route" and settings.wait and not is_ready(found):
        faults.append(Fault(key.kind, key.name, "status.conditions[Ready]", "True", readiness.said(condition(found))))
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
