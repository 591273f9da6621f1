# SPDX-License-Identifier: GPL-3.0-or-later
"""Work out a Configuration's history from its objects, inferring what they leave out."""

from __future__ import annotations

import re

from .._core import names
from .._core.bundle import Revision, Workload
from .._core.objects import Object, condition, copied, dig, is_current
from .._core.parts import ServiceParts
from . import clean

# kn leaves it out of the Revisions that it exports.
_KN_TIMESTAMP = "client.knative.dev/updateTimestamp"


def number_in(name: str, configuration: str) -> int:
    """The generation in a name that Knative generated for this Configuration, or 0."""
    digits = re.search(r"-([0-9]{5,9})$", name)
    return int(digits[1]) if digits and names.generated_name(configuration, int(digits[1])) == name else 0


def workload(parts: ServiceParts, warnings: list[str]) -> Workload:
    manifest = clean.manifest(parts.service_or_configuration or {})
    result = Workload(manifest, _numbered(parts, manifest["metadata"]["name"]), 0, "", None)
    hinted = _repair_traffic(result)
    # The Configuration's status is first-hand; the Service's is a copy.
    witness = next((obj for obj in (parts.configuration, parts.service) if obj and obj.get("status")), None)
    current = _template_revision(result, parts, witness, hinted)
    if not any(revision is current for revision in result.revisions):
        result.revisions.append(current)
    _put_in_order(result.revisions, current)
    result.latest_created = current.name
    counter = dig(parts.configuration, "metadata", "generation") or 0
    result.generation = max(counter, result.revisions[-1].generation)

    _settle_latest_ready(result, current, witness, hinted, warnings)
    if current.name_guessed and len(result.revisions) > 1:
        warnings.append(
            f"{result.title}: the file does not name the template's Revision; taking it for {current.name}."
        )
    return result


def _settle_latest_ready(
    result: Workload, current: Revision, witness: Object | None, hinted: str | None, warnings: list[str]
) -> None:
    status = dig(witness, "status") or {}
    followed = (target.get("revisionName") for target in status.get("traffic") or [] if target.get("latestRevision"))
    served = status.get("latestReadyRevisionName") or next(followed, None) or hinted
    # The status speaks of this very template, and says that another Revision served in its place.
    passed_over = served is not None and served != current.name == status.get("latestCreatedRevisionName")
    if passed_over and current.ready is None and condition(witness).get("status") == "False":
        current.ready = False

    if any(revision.name == served for revision in result.revisions):
        result.latest_ready = served
    elif served and passed_over and not current.ready:
        _pin_latest(result, current, served, warnings)
    elif served or current.ready is not False:
        result.latest_ready = current.name
        if served:
            warnings.append(
                f"{result.title}: the latest ready Revision was {served}, which is not in the file; "
                f"{current.name}, made from the template, takes its place."
            )
    else:
        result.latest_ready = next((r.name for r in reversed(result.revisions) if r.ready), None)


def _pin_latest(result: Workload, current: Revision, served: str, warnings: list[str]) -> None:
    """Code that never served must not inherit the traffic of a Revision that the file lacks."""
    state = "failed" if current.ready is False else "was not Ready yet"
    warning = (
        f"{result.title}: the latest ready Revision was {served}, which is not in the file; "
        f"the template's Revision, {current.name}, {state} at the source."
    )
    if result.has_latest_target:
        result.manifest["spec"]["traffic"] = [
            {**target, "revisionName": target.get("revisionName") or served, "latestRevision": False}
            for target in result.targets
        ]
        warning += f" The traffic is pinned to {served}: set latestRevision again with the next deploy."
    warnings.append(warning)


def _numbered(parts: ServiceParts, name: str) -> list[Revision]:
    """The Revisions, each with a generation: its label, the number in its name, or else a free one by age."""
    by_age = sorted(
        parts.revisions.values(), key=lambda obj: (str(obj["metadata"].get("creationTimestamp")), _natural(obj))
    )
    revisions = [clean.revision(obj) for obj in by_age]
    for revision in revisions:
        revision.generation = revision.generation or number_in(revision.name, name)
    taken, free = {revision.generation for revision in revisions}, 0
    for revision in revisions:
        if not revision.generation:
            free += 1
            while free in taken:
                free += 1
            revision.generation = free
    return revisions


def _put_in_order(revisions: list[Revision], current: Revision) -> None:
    """Sort by generation, and part equal ones, which kn's import and other backfills leave behind."""
    revisions.sort(key=lambda revision: (revision.generation, revision is current))
    last = 0
    for revision in revisions:
        last = revision.generation = max(revision.generation, last + 1)


def _natural(obj: Object) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), obj["metadata"]["name"])


def _repair_traffic(result: Workload) -> str | None:
    """Undo kn's revisionName beside latestRevision: true, which the webhook refuses. Returns the name that it gave."""
    hinted = None
    for target in result.targets:
        target.pop("url", None)
        if target.get("latestRevision") is True:
            hinted = target.pop("revisionName", None) or hinted
    return hinted


def _template_revision(result: Workload, parts: ServiceParts, witness: Object | None, hinted: str | None) -> Revision:
    """The template's Revision: one of the file's, or a new one."""
    by_name = {revision.name: revision for revision in result.revisions}
    newest = max(result.revisions, key=lambda revision: revision.generation, default=None)
    configuration = parts.configuration
    settled = configuration is not None and dig(configuration, "status", "observedGeneration") is not None
    counter = configuration["metadata"].get("generation") if configuration and settled else None
    stated = dig(witness, "status", "latestCreatedRevisionName") if witness and is_current(witness) else None

    name = dig(result.template, "metadata", "name")
    if not name and counter and parts.templates_agree:
        # As Knative does it: whichever Revision carries the counter.
        name = next((r.name for r in result.revisions if r.generation == counter), None)
        name = name or (stated if stated not in by_name else None) or names.generated_name(result.name, counter)
    name = name or (stated if not counter else None)
    if not name and hinted and (hinted not in by_name or _made_from(by_name[hinted], result.template)):
        name = hinted
    if not name and newest and _made_from(newest, result.template):
        name = newest.name
    if name in by_name:
        return by_name[name]

    # A guessed name must never be one that traffic means for an older Revision.
    routed = [number_in(target.get("revisionName") or "", result.name) for target in result.targets]
    following = max([newest.generation if newest else 0, *routed]) + 1
    failed = condition(witness, "Ready" if witness is configuration else "ConfigurationsReady")
    return Revision(
        name=name or names.generated_name(result.name, following),
        generation=number_in(name or "", result.name) or max(following, counter or 0),
        spec=copied(result.template["spec"]),
        labels=dict(dig(result.template, "metadata", "labels") or {}),
        annotations=dict(dig(result.template, "metadata", "annotations") or {}),
        ready=False if failed.get("status") == "False" else None,
        name_guessed=not name,
    )


def _made_from(revision: Revision, template: Object) -> bool:
    """A Revision may have gained labels and annotations since, but none that set its scale."""
    like = {"metadata": template.get("metadata") or {}}
    annotations = {k: v for k, v in clean.annotations_of(like).items() if k != _KN_TIMESTAMP}
    # The webhook fills this in on creation only: every Revision has it, and a Service that was replaced since does not.
    links = {"enableServiceLinks": revision.spec.get("enableServiceLinks")}
    return (
        bool(links | revision.spec == links | template["spec"])
        and clean.labels_of(like).items() <= revision.labels.items()
        and annotations.items() <= revision.annotations.items()
        and all(key in annotations for key in revision.annotations if key.startswith("autoscaling."))
    )
