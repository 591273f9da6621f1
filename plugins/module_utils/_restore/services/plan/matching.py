# SPDX-License-Identifier: GPL-3.0-or-later
"""Find each of a workload's Revisions at the target, and give a name to those whose own is taken."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from ...._backup import clean
from ...._backup.history import number_in
from ...._core import image_names, names
from ...._core.bundle import Revision, Workload
from ...._core.changes import Change
from ...._core.changes import changes as field_changes
from ...._core.objects import Object, annotation, controller, controls, copied, dig, generation_label, is_being_deleted
from ...._core.parts import ServiceParts
from ...drift import metadata
from ...settings import Settings
from . import compare
from .compare import Defaults


@dataclass
class Matches:
    """All by the names that the Revisions have in the backup."""

    found: dict[str, Object] = field(default_factory=dict)
    # The name is taken by other content.
    differing: dict[str, list[Change]] = field(default_factory=dict)
    # The name is taken by a Revision that is not ours to use, and why.
    foreign: dict[str, str] = field(default_factory=dict)

    @property
    def collisions(self) -> list[str]:
        return [*self.differing, *self.foreign]

    def other_names(self) -> dict[str, str]:
        """Those that were found under another name, and that name."""
        return {name: obj["metadata"]["name"] for name, obj in self.found.items() if obj["metadata"]["name"] != name}


def match(workload: Workload, parts: ServiceParts, settings: Settings, defaults: Defaults) -> Matches:
    matches = Matches()
    named = [revision for revision in workload.revisions if not revision.name_guessed]
    first_names = {_first_name(revision) for revision in named}

    def differences(revision: Revision, obj: Object) -> list[Change]:
        return _differences(workload, revision, obj, parts, settings, defaults)

    for revision in named:
        namesake = parts.find(revision.name)
        if namesake is None:
            continue
        renamed_from = annotation(namesake, names.RENAMED_FROM)
        if obstacle := _obstacle(namesake, parts):
            matches.foreign[revision.name] = obstacle
        elif changes := differences(revision, namesake):
            matches.differing[revision.name] = changes
        elif renamed_from in first_names and renamed_from != _first_name(revision):
            # It has the name by chance, and stands for another of the backup's.
            matches.foreign[revision.name] = "is the renamed copy of another Revision"
        else:
            matches.found[revision.name] = namesake

    newest_first = sorted(parts.revisions.values(), key=lambda obj: -(generation_label(obj) or 0))
    for revision in workload.revisions:
        if revision.name in matches.found:
            continue
        taken = {obj["metadata"]["name"] for obj in matches.found.values()}
        if revision.name_guessed:
            taken |= {other.name for other in named}
        free = [obj for obj in newest_first if obj["metadata"]["name"] not in taken and not _obstacle(obj, parts)]
        twin = next((obj for obj in free if _may_be(revision, obj) and not differences(revision, obj)), None)
        if twin:
            matches.found[revision.name] = twin
            matches.differing.pop(revision.name, None)
            matches.foreign.pop(revision.name, None)
    return matches


def _first_name(revision: Revision) -> str:
    """The name that it had before any import renamed it. Copies keep that, from cluster to cluster and back."""
    return revision.annotations.get(names.RENAMED_FROM) or revision.name


def _may_be(revision: Revision, obj: Object) -> bool:
    """Whether a Revision of another name stands for this one, if it has the same content."""
    if revision.name_guessed:
        return _alike(revision, obj)
    return _first_name(revision) == (annotation(obj, names.RENAMED_FROM) or obj["metadata"]["name"])


def _obstacle(obj: Object, parts: ServiceParts) -> str | None:
    if is_being_deleted(obj):
        return "is being deleted"
    owner = controller(obj)
    if owner and not controls(parts.configuration, obj):
        return f"belongs to another {owner.get('kind')}, {owner.get('name')}"
    return None


def _alike(revision: Revision, obj: Object) -> bool:
    """Without a name to go by, a change of the template's annotations alone makes another Revision too."""
    other = clean.revision(obj)
    return revision.labels == other.labels and metadata.authored(revision.annotations) == metadata.authored(
        other.annotations
    )


def _differences(
    workload: Workload, revision: Revision, obj: Object, parts: ServiceParts, settings: Settings, defaults: Defaults
) -> list[Change]:
    found, filled = clean.revision(obj), defaults.specs.get(revision.name)
    spec = compare.pod(workload, found.spec)
    # A Revision that Knative made from the template has its Service's fingerprint.
    marks = [annotation(holder, names.FINGERPRINT) for holder in (obj, parts.service, parts.configuration)]
    recorded = revision.annotations.get(names.FINGERPRINT, "")
    changes: list[Change] = []
    if not compare.same_but_images(revision.spec, recorded, spec, marks, filled, defaults.lenient):
        changes += field_changes(compare.without_images(spec), compare.without_images(filled or revision.spec), "spec")
    wanted_images, found_images = image_names.of(revision.spec), image_names.of(spec)
    rewritten = image_names.of(filled or revision.spec)
    for index, (wanted, has) in enumerate(zip(wanted_images, found_images, strict=False)):
        wanted_digest, found_digest = _at(revision.digests, index), _at(found.digests, index)
        same_name = image_names.identity(has) in (
            image_names.identity(wanted),
            image_names.identity(_at(rewritten, index) or wanted),
        )
        same_digest = bool(wanted_digest and found_digest) and (
            image_names.identity(wanted_digest) == image_names.identity(found_digest)
            or (same_name and wanted_digest.partition("@")[2] == found_digest.partition("@")[2])
        )
        if not same_name and not same_digest:
            changes.insert(0, Change("image", has, wanted))
        elif settings.pin_digests and wanted_digest and found_digest and not same_digest:
            changes.insert(0, Change("digest", found_digest, wanted_digest))
    return changes


def _at(values: list[str], index: int) -> str:
    return values[index] if index < len(values) else ""


def target_names(workload: Workload, parts: ServiceParts, matches: Matches, rename: bool) -> dict[str, str]:
    """The Revisions that have, or get, another name at the target."""
    new = matches.other_names()
    taken = {revision.name for revision in workload.revisions if not revision.name_guessed}
    for revision in workload.revisions:
        crowded = revision.name_guessed and (parts.find(revision.name) or parts.generation >= revision.generation)
        if revision.name not in matches.found and (crowded or (rename and revision.name in matches.collisions)):
            new[revision.name] = _free_name(revision.name, workload, parts, taken)
            taken.add(new[revision.name])
    return new


def _free_name(name: str, workload: Workload, parts: ServiceParts, taken: set[str]) -> str:
    generated = number_in(name, workload.name)
    numbered = re.fullmatch(r"(.*?)([0-9]{1,9})", name)
    stem, digits = (numbered[1], numbered[2]) if numbered else (name + "-", "1")
    known = (number_in(other, workload.name) for other in (*taken, *parts.revisions))
    number = max(parts.generation, workload.generation - 1, *known, 0) if generated else int(digits)
    while True:
        number += 1
        suffix = str(number).zfill(len(digits))
        candidate = stem[: names.LONGEST_NAME - len(suffix)] + suffix
        candidate = names.generated_name(workload.name, number) if generated else candidate
        if candidate not in taken and not parts.find(candidate):
            return candidate


def renamed(workload: Workload, new: dict[str, str]) -> Workload:
    """The workload with these names in its Revisions, template and traffic."""
    if not new:
        return workload
    manifest = copied(workload.manifest)
    if (name := dig(manifest, "spec", "template", "metadata", "name")) in new:
        manifest["spec"]["template"]["metadata"]["name"] = new[name]
    follow(manifest, new)
    return replace(
        workload,
        manifest=manifest,
        revisions=[replace(r, name=new.get(r.name, r.name)) for r in workload.revisions],
        latest_created=new.get(workload.latest_created, workload.latest_created),
        latest_ready=new.get(workload.latest_ready or "", workload.latest_ready),
    )


def follow(manifest: Object, new: dict[str, str]) -> None:
    """Point the traffic of a Service or Route at the new names."""
    traffic = dig(manifest, "spec", "traffic")
    for target in traffic if isinstance(traffic, list) else []:
        if dig(target, "revisionName") in new:
            target["revisionName"] = new[target["revisionName"]]
