# SPDX-License-Identifier: GPL-3.0-or-later
"""What at the target is ours to change, what is in the way, and what is still moving."""

from __future__ import annotations

from collections.abc import Iterable

from .._bundle import clean
from .._errors import KnopsError
from .._model.bundle import Workload
from .._model.objects import Object, annotation, controller, controls, dig, is_current, label, template_of
from .site import Site

_FLUX = ("kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name")


class Conflict(KnopsError):
    """The target has something else under a name that we need. The option on_conflict decides."""


def manager(obj: Object) -> str:
    """Who would undo our changes to this object, or ""."""
    if owner := controller(obj):
        return f"the {owner.get('kind')} {owner.get('name')}"
    tracked = annotation(obj, "argocd.argoproj.io/tracking-id") or label(obj, "argocd.argoproj.io/instance")
    if tracked or clean.written_by_argo(obj):
        return "Argo CD"
    return "Flux" if any(label(obj, key) for key in _FLUX) else ""


def leaving(site: Site, revisions: Iterable[str]) -> str:
    """What is being deleted, or is about to be since its owner is gone; or ""."""
    named = filter(None, map(site.find, revisions))
    for obj in filter(None, (site.service, site.configuration, site.route, *named)):
        if obj["metadata"].get("deletionTimestamp"):
            return f"{_title(obj)} is being deleted"
    pairs = [(site.service, "Service", site.configuration), (site.service, "Service", site.route)]
    pairs += [(site.configuration, "Configuration", obj) for obj in site.revisions.values()]
    for owner, kind, part in pairs:
        reference = controller(part) if part else None
        if part and reference and reference.get("kind") == kind and not controls(owner, part):
            namesake = kind == "Configuration" or reference.get("name") == part["metadata"]["name"]
            if namesake and str(reference.get("apiVersion")).startswith("serving.knative.dev/"):
                return f"{_title(part)} is left from a {kind} that was deleted"
    return ""


def refuse_leaving(site: Site, revisions: Iterable[str]) -> None:
    if not (reason := leaving(site, revisions)):
        return
    way_out = "Run again once it is gone."
    for obj in (site.service, site.configuration):
        if obj and "orphan" in (obj["metadata"].get("finalizers") or []):
            owned = "Configuration and Route" if obj is site.service else "Revisions"
            way_out = (
                "Knative holds up a deletion with --cascade=orphan until the label "
                f"serving.knative.dev/{obj['kind'].lower()} is off its {owned}: remove that, and run again."
            )
    raise KnopsError(f"{reason} at the target. {way_out}")


def catching_up(site: Site) -> bool:
    """Whether Knative has yet to act on somebody's last change, so that a plan made now would be out of date."""
    service, configuration = site.service, site.configuration
    if configuration is None:
        return service is not None
    if site.is_parked:
        return False
    if controls(service, configuration) and (site.is_not_owned or template_of(service) != template_of(configuration)):
        return True
    newest = dig(configuration, "status", "latestCreatedRevisionName")
    return not is_current(configuration) or bool(newest and newest not in site.revisions)


def strangers(workload: Workload, site: Site, is_kin: bool) -> list[str]:
    """A Configuration, Route or Service of the workload's name that is not its own. is_kin: the content says it is."""
    if workload.kind != "Service":
        return [f"a Service named {workload.name} exists at the target"] if site.service else []
    found = []
    configuration, route = site.configuration, site.route
    if configuration and not controls(site.service, configuration):
        if controller(configuration):
            found.append(f"{_title(configuration)} at the target belongs to {manager(configuration)}")
        elif not site.hold and not is_kin:
            found.append(f"{_title(configuration)} exists at the target with other content, and no Service owns it")
    if route and not controls(site.service, route):
        ours = {*site.revisions, *(revision.name for revision in workload.revisions)}
        targets = dig(route, "spec", "traffic") or []
        if controller(route):
            found.append(f"{_title(route)} at the target belongs to {manager(route)}")
        elif not all(t.get("revisionName") in ours or t.get("configurationName") == workload.name for t in targets):
            found.append(f"{_title(route)} exists at the target and sends traffic elsewhere")
    return found


def _title(obj: Object) -> str:
    return f"{obj['kind']} {obj['metadata']['name']}"
