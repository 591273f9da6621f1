# SPDX-License-Identifier: GPL-3.0-or-later
"""What the writers of other tools' formats share: Revisions as templates, and word of what is lost."""

from __future__ import annotations

from ..._core import image_names
from ..._core.bundle import Revision, Workload
from ..._core.errors import KnopsError
from ..._core.objects import Object


def applicable(obj: Object) -> Object:
    """Without what only kn_import understands: who deployed it, and owners whose UIDs the target does not have."""
    meta = {field: value for field, value in obj["metadata"].items() if field not in ("deployedBy", "ownerReferences")}
    return {**obj, "metadata": meta}


def template(revision: Revision) -> Object:
    """A template that makes this Revision under its name, with the digests that it ran."""
    meta = {"name": revision.name, "labels": revision.labels, "annotations": revision.annotations}
    return {
        "metadata": {field: value for field, value in meta.items() if value},
        "spec": image_names.replaced(revision.spec, revision.digests),
    }


def final(workload: Workload) -> Object:
    """The manifest, with a template that makes the latest created Revision."""
    made = template(workload.revision(workload.latest_created))
    made["metadata"] = {**workload.template.get("metadata", {}), "name": workload.latest_created}
    return {**applicable(workload.manifest), "spec": {**workload.manifest["spec"], "template": made}}


def pinned_traffic(workload: Workload) -> list[Object]:
    latest = workload.latest_ready or workload.latest_created
    return [{**t, "revisionName": t.get("revisionName") or latest, "latestRevision": False} for t in workload.targets]


def check(workload: Workload, format: str, warnings: list[str]) -> None:
    if workload.private_tags:
        raise KnopsError(
            f"{workload.title}: its tag {workload.private_tags[0]!r} is private, and format {format} would make it "
            "public",
            "Use format bundle, or leave this Service out with exclude",
        )
    if workload.owner:
        warnings.append(
            f"{workload.title}: {workload.owner['kind']} {workload.owner['name']} controlled it, "
            f"which format {format} does not record."
        )
