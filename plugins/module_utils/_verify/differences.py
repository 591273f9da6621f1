# SPDX-License-Identifier: GPL-3.0-or-later
"""How a cluster differs from a workload. Pure."""

from __future__ import annotations

from collections.abc import Iterator

from .._bundle import clean
from .._model import names
from .._model.bundle import Workload
from .._model.changes import Change
from .._model.objects import Object, annotation, condition, controller, controls, dig, is_ready, label, template_of, uid
from .._model.traffic import resolve, same_split, split
from .._plan import compare, invariant, matching, metadata, numbering, readiness, visibility
from .._plan.compare import Defaults
from .._plan.invariant import Fault
from .._plan.plan import authored_changes, owner_labels, traffic_differs
from .._plan.settings import Settings
from .._plan.site import Site


def _from(kind: str, name: str, changes: list[Change]) -> list[Fault]:
    return [Fault(kind, name, change.field, change.new, change.old) for change in changes]


def differences(source: Workload, site: Site, settings: Settings, defaults: Defaults) -> tuple[Workload, list[Fault]]:
    """The workload under the names that its Revisions have in the cluster, and what differs."""
    head = site.head(source.kind)
    if site.is_held:
        mark = site.hold or annotation(head, names.HOLD) or "a parked template; run the import again"
        return source, [Fault("Configuration", source.name, f"metadata.annotations[{names.HOLD}]", "no hold", mark)]
    if head is None:
        return source, [Fault(source.kind, source.name, "exists", True, False)]
    matches = matching.match(source, site, settings, defaults)
    new_names = matches.other_names()
    workload = matching.renamed(source, new_names)
    changes = [*compare.template_changes(workload, head, defaults), *metadata.differences(head, workload.manifest)]
    if traffic_differs(workload, head):
        written = resolve(dig(head, "spec", "traffic") or [], "the latest")
        changes.append(Change("spec.traffic", split(written), split(resolve(workload.targets, "the latest"))))
    faults = [*_from(workload.kind, workload.name, changes), *_chain(workload, site)]
    for revision in source.revisions:
        faults += _revision(workload, new_names.get(revision.name, revision.name), revision.name, matches, site)
    faults += _history(workload, site)
    if settings.wait:
        faults += _serving(workload, site)
    return workload, faults


def _chain(workload: Workload, site: Site) -> Iterator[Fault]:
    if workload.kind != "Service":
        return
    for kind, part in (("Configuration", site.configuration), ("Route", site.route)):
        if part is None and kind == "Configuration":
            yield Fault(kind, workload.name, "exists", True, False)
        elif part and not controls(site.service, part):
            yield Fault(kind, workload.name, "metadata.ownerReferences", _owner(site.service), _owned_by(part))


def _owner(obj: Object | None) -> str:
    return f"{dig(obj, 'kind')} {dig(obj, 'metadata', 'name')} ({uid(obj)})"


def _owned_by(obj: Object) -> str | None:
    owner = controller(obj)
    return (owner and f"{owner.get('kind')} {owner.get('name')} ({owner.get('uid')})") or None


def _revision(workload: Workload, name: str, first_name: str, matches: matching.Matches, site: Site) -> list[Fault]:
    if first_name in matches.differing:
        return _from("Revision", name, matches.differing[first_name])
    if first_name in matches.foreign:
        return [
            Fault("Revision", name, "metadata.ownerReferences", _owner(site.configuration), matches.foreign[first_name])
        ]
    if (obj := matches.found.get(first_name)) is None:
        return [Fault("Revision", name, "exists", True, False)]
    changes = authored_changes(workload.revision(name), obj)
    if not controls(site.configuration, obj):
        changes.append(Change("metadata.ownerReferences", _owned_by(obj), _owner(site.configuration)))
    for key, value in owner_labels(workload.name, site.service, site.configuration).items():
        if label(obj, key) != value:
            changes.append(Change(f"metadata.labels[{key}]", label(obj, key) or None, value))
    return _from("Revision", name, changes)


def _accepted(workload: Workload, site: Site) -> list[str]:
    """The Revisions that may be the latest. A SinkBinding's injection makes one more of the same template."""
    tail, current = numbering.tail_of(workload), invariant.template_revision(site)
    if workload.sink_bound and current and current not in tail:
        specs = (site.revisions[current]["spec"], template_of(site.configuration)["spec"])
        tail += [current] if clean.without_sink(specs[0]) == clean.without_sink(specs[1]) else []
    return tail


def _history(workload: Workload, site: Site) -> Iterator[Fault]:
    if site.configuration:
        yield from invariant.faults(site)
        if (current := invariant.template_revision(site)) != _accepted(workload, site)[-1]:
            yield Fault(
                "Configuration", workload.name, "status.latestCreatedRevisionName", workload.latest_created, current
            )


def _serving(workload: Workload, site: Site) -> Iterator[Fault]:
    tail = _accepted(workload, site)
    latest = site.latest_ready if site.latest_ready in tail else tail[0]
    traffic = resolve(workload.targets, latest)
    follows = workload.kind != "Service" or workload.has_latest_target
    if follows and site.configuration and site.latest_ready != latest:
        yield Fault("Configuration", workload.name, "status.latestReadyRevisionName", latest, site.latest_ready or None)
    for name in dict.fromkeys([target["revision"] for target in traffic] or [latest]):
        if (obj := site.find(name)) and not is_ready(obj):
            yield Fault("Revision", name, "status.conditions[Ready]", "True", readiness.said(condition(obj)))
    if workload.kind != "Service":
        return
    # A rollout is judged by where it is heading, which the spec and the latest ready Revision say.
    if not site.is_rolling_out and not (
        workload.sink_bound and site.route and not is_ready(site.route) and site.served
    ):
        if not is_ready(site.route):
            yield Fault(
                "Route", workload.name, "status.conditions[Ready]", "True", readiness.said(condition(site.route))
            )
        if not same_split(site.served, traffic):
            yield Fault("Route", workload.name, "status.traffic", split(traffic), split(site.served) or None)
    for tag in visibility.exposed(workload, site) if site.served else []:
        if not label(site.service, names.VISIBILITY):
            yield Fault("Route", workload.name, f"visibility of tag {tag!r}", visibility.CLUSTER_LOCAL, "public")
