# SPDX-License-Identifier: GPL-3.0-or-later
"""How a cluster differs from a workload. Pure."""

from __future__ import annotations

from collections.abc import Iterator

from .._model import names
from .._model.bundle import Workload
from .._model.changes import Change
from .._model.objects import Object, annotation, condition, controller, controls, dig, is_ready, label, uid
from .._model.parts import ServiceParts
from .._model.traffic import resolve, same_split, split
from .._plan import compare, counter, invariant, matching, metadata, readiness, visibility
from .._plan.compare import Defaults
from .._plan.invariant import Fault
from .._plan.service_plan import authored_changes, owner_labels, traffic_differs
from .._plan.settings import Settings
from .._plan.target_state import KnativeSettings


def _from(kind: str, name: str, changes: list[Change]) -> list[Fault]:
    return [Fault(kind, name, change.field, change.new, change.old) for change in changes]


def differences(
    source: Workload, parts: ServiceParts, settings: Settings, defaults: Defaults
) -> tuple[Workload, list[Fault]]:
    """The workload under the names that its Revisions have in the cluster, and what differs."""
    existing = parts.of_kind(source.kind)
    if parts.is_held:
        mark = parts.hold or annotation(existing, names.HOLD) or "a parked template; run the import again"
        return source, [Fault("Configuration", source.name, f"metadata.annotations[{names.HOLD}]", "no hold", mark)]
    if existing is None:
        return source, [Fault(source.kind, source.name, "exists", True, False)]
    matches = matching.match(source, parts, settings, defaults)
    new_names = matches.other_names()
    workload = visibility.kept_private(matching.renamed(source, new_names), parts, KnativeSettings())
    changes = [
        *compare.deployed_changes(workload, parts, defaults),
        *metadata.differences(existing, workload.manifest),
    ]
    if traffic_differs(workload, existing):
        written = resolve(dig(existing, "spec", "traffic") or [], "the latest")
        changes.append(Change("spec.traffic", split(written), split(resolve(workload.targets, "the latest"))))
    faults = [*_from(workload.kind, workload.name, changes), *_chain(workload, parts)]
    for revision in source.revisions:
        faults += _revision(workload, new_names.get(revision.name, revision.name), revision.name, matches, parts)
    faults += _history(workload, parts)
    if settings.wait:
        faults += _serving(workload, parts)
    return workload, faults


def _chain(workload: Workload, parts: ServiceParts) -> Iterator[Fault]:
    if workload.kind != "Service":
        return
    for kind, part in (("Configuration", parts.configuration), ("Route", parts.route)):
        if part is None and kind == "Configuration":
            yield Fault(kind, workload.name, "exists", True, False)
        elif part and not controls(parts.service, part):
            yield Fault(kind, workload.name, "metadata.ownerReferences", _owner(parts.service), _owned_by(part))


def _owner(obj: Object | None) -> str:
    return f"{dig(obj, 'kind')} {dig(obj, 'metadata', 'name')} ({uid(obj)})"


def _owned_by(obj: Object) -> str | None:
    owner = controller(obj)
    return (owner and f"{owner.get('kind')} {owner.get('name')} ({owner.get('uid')})") or None


def _revision(
    workload: Workload, name: str, first_name: str, matches: matching.Matches, parts: ServiceParts
) -> list[Fault]:
    if first_name in matches.differing:
        return _from("Revision", name, matches.differing[first_name])
    if first_name in matches.foreign:
        return [
            Fault(
                "Revision", name, "metadata.ownerReferences", _owner(parts.configuration), matches.foreign[first_name]
            )
        ]
    if (obj := matches.found.get(first_name)) is None:
        return [Fault("Revision", name, "exists", True, False)]
    changes = authored_changes(workload.revision(name), obj)
    if not controls(parts.configuration, obj):
        changes.append(Change("metadata.ownerReferences", _owned_by(obj), _owner(parts.configuration)))
    for key, value in owner_labels(workload.name, parts.service, parts.configuration).items():
        if label(obj, key) != value:
            changes.append(Change(f"metadata.labels[{key}]", label(obj, key) or None, value))
    return _from("Revision", name, changes)


def _history(workload: Workload, parts: ServiceParts) -> Iterator[Fault]:
    if parts.configuration:
        yield from invariant.faults(parts)
        if (current := invariant.template_revision(parts)) != counter.latest_candidates(workload, parts)[-1]:
            yield Fault(
                "Configuration", workload.name, "status.latestCreatedRevisionName", workload.latest_created, current
            )


def _serving(workload: Workload, parts: ServiceParts) -> Iterator[Fault]:
    candidates = counter.latest_candidates(workload, parts)
    latest = next((name for name in candidates if name == parts.latest_ready), candidates[0])
    traffic = resolve(workload.targets, latest)
    follows = workload.kind != "Service" or workload.has_latest_target
    if follows and parts.configuration and parts.latest_ready != latest:
        yield Fault(
            "Configuration", workload.name, "status.latestReadyRevisionName", latest, parts.latest_ready or None
        )
    for name in dict.fromkeys([target["revision"] for target in traffic] or [latest]):
        if (obj := parts.find(name)) and not is_ready(obj):
            yield Fault("Revision", name, "status.conditions[Ready]", "True", readiness.said(condition(obj)))
    if workload.kind != "Service":
        return
    # A rollout is judged by where it is heading, which the spec and the latest ready Revision say.
    if not parts.is_rolling_out and not (
        workload.sink_bound and parts.route and not is_ready(parts.route) and parts.served
    ):
        if not is_ready(parts.route):
            yield Fault(
                "Route", workload.name, "status.conditions[Ready]", "True", readiness.said(condition(parts.route))
            )
        if not same_split(parts.served, traffic):
            yield Fault("Route", workload.name, "status.traffic", split(traffic), split(parts.served) or None)
    for tag in visibility.exposed(workload, parts) if parts.served else []:
        if not label(parts.service, names.VISIBILITY):
            yield Fault("Route", workload.name, f"visibility of tag {tag!r}", visibility.CLUSTER_LOCAL, "public")
