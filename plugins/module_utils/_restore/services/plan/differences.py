# SPDX-License-Identifier: GPL-3.0-or-later
"""How a cluster differs from a workload. Pure."""

from __future__ import annotations

from collections.abc import Iterator

from ...._core import names
from ...._core.bundle import Workload
from ...._core.changes import Change, Difference
from ...._core.objects import Object, annotation, condition, controller, controls, dig, is_ready, label, uid
from ...._core.parts import ServiceParts
from ...._core.traffic import resolve, same_split, split
from ...drift import comparison
from ...settings import Settings
from ...target.state import KnativeSettings
from . import compare, counter, invariant, matching, readiness, visibility
from .compare import Defaults
from .service_plan import authored_changes, label_changes, owner_labels


def _from(kind: str, name: str, changes: list[Change]) -> list[Difference]:
    return [Difference.of(kind, name, change) for change in changes]


def differences(
    source: Workload, parts: ServiceParts, settings: Settings, defaults: Defaults
) -> tuple[Workload, list[Difference]]:
    """The workload under the names that its Revisions have in the cluster, and what differs."""
    existing = parts.of_kind(source.kind)
    if parts.is_held:
        mark = parts.hold or annotation(existing, names.HOLD) or "a parked template; run the import again"
        return source, [
            Difference("Configuration", source.name, f"metadata.annotations[{names.HOLD}]", "no hold", mark)
        ]
    if existing is None:
        return source, [Difference(source.kind, source.name, "exists", True, False)]
    matches = matching.match(source, parts, settings, defaults)
    new_names = matches.other_names()
    workload = visibility.kept_private(matching.renamed(source, new_names), parts, KnativeSettings())
    changes = [
        *compare.deployed_changes(workload, parts, defaults),
        *comparison.of_workload(workload, workload.manifest, existing),
    ]
    faults = [*_from(workload.kind, workload.name, changes), *_chain(workload, parts)]
    for revision in source.revisions:
        faults += _revision(workload, new_names.get(revision.name, revision.name), revision.name, matches, parts)
    faults += _history(workload, parts)
    if settings.wait:
        faults += _serving(workload, parts)
    return workload, faults


def _chain(workload: Workload, parts: ServiceParts) -> Iterator[Difference]:
    if workload.kind != "Service":
        return
    for kind, part in (("Configuration", parts.configuration), ("Route", parts.route)):
        if part is None and kind == "Configuration":
            yield Difference(kind, workload.name, "exists", True, False)
        elif part and not controls(parts.service, part):
            yield Difference(kind, workload.name, "metadata.ownerReferences", _owner(parts.service), _owned_by(part))


def _owner(obj: Object | None) -> str:
    return f"{dig(obj, 'kind')} {dig(obj, 'metadata', 'name')} ({uid(obj)})"


def _owned_by(obj: Object) -> str | None:
    owner = controller(obj)
    return (owner and f"{owner.get('kind')} {owner.get('name')} ({owner.get('uid')})") or None


def _revision(
    workload: Workload, name: str, first_name: str, matches: matching.Matches, parts: ServiceParts
) -> list[Difference]:
    if first_name in matches.differing:
        return _from("Revision", name, matches.differing[first_name])
    if first_name in matches.foreign:
        return [
            Difference(
                "Revision", name, "metadata.ownerReferences", _owner(parts.configuration), matches.foreign[first_name]
            )
        ]
    if (obj := matches.found.get(first_name)) is None:
        return [Difference("Revision", name, "exists", True, False)]
    changes = authored_changes(workload.revision(name), obj)
    if not controls(parts.configuration, obj):
        changes.append(Change("metadata.ownerReferences", _owned_by(obj), _owner(parts.configuration)))
    changes += label_changes(obj, owner_labels(workload.name, parts.service, parts.configuration))
    return _from("Revision", name, changes)


def _history(workload: Workload, parts: ServiceParts) -> Iterator[Difference]:
    if parts.configuration:
        yield from invariant.faults(parts)
        if (current := parts.template_revision) != counter.latest_candidates(workload, parts)[-1]:
            yield Difference(
                "Configuration", workload.name, "status.latestCreatedRevisionName", workload.latest_created, current
            )


def _serving(workload: Workload, parts: ServiceParts) -> Iterator[Difference]:
    candidates = counter.latest_candidates(workload, parts)
    latest = next((name for name in candidates if name == parts.latest_ready), candidates[0])
    traffic = resolve(workload.targets, latest)
    follows = workload.kind != "Service" or workload.has_latest_target
    if follows and parts.configuration and parts.latest_ready != latest:
        yield Difference(
            "Configuration", workload.name, "status.latestReadyRevisionName", latest, parts.latest_ready or None
        )
    for name in dict.fromkeys([target["revision"] for target in traffic] or [latest]):
        if (obj := parts.find(name)) and not is_ready(obj):
            yield Difference("Revision", name, "status.conditions[Ready]", "True", readiness.said(condition(obj)))
    if workload.kind != "Service":
        return
    # A rollout is judged by where it is heading, which the spec and the latest ready Revision say.
    if not parts.is_rolling_out and not (
        workload.sink_bound and parts.route and not is_ready(parts.route) and parts.served
    ):
        if not is_ready(parts.route):
            yield Difference(
                "Route", workload.name, "status.conditions[Ready]", "True", readiness.said(condition(parts.route))
            )
        if not same_split(parts.served, traffic):
            yield Difference("Route", workload.name, "status.traffic", split(traffic), split(parts.served) or None)
    for tag in visibility.exposed(workload, parts) if parts.served else []:
        if not label(parts.service, names.VISIBILITY):
            yield Difference("Route", workload.name, f"visibility of tag {tag!r}", visibility.CLUSTER_LOCAL, "public")
