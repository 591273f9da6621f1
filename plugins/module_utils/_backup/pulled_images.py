# SPDX-License-Identifier: GPL-3.0-or-later
"""Which images the target will pull, where each comes from, and who needs it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .._core import image_names
from .._core.bundle import Bundle, Workload
from .._core.objects import Key, Object, key_of
from .._kinds import pods
from .transform.images import ImageMap


@dataclass(frozen=True)
class Image:
    """Names are spelled out in full. A tag that stood for several digests gives one Image for each."""

    # None where a patch brought the image in.
    source: str | None
    target: str
    # "sha256:...": what the source ran, where that is known.
    digest: str | None
    # Whether the target pulls it by that digest, and not by its tag.
    pinned: bool
    # The Services, Configurations and other objects that name it, as the target will call them.
    needed_by: tuple[Key, ...]
    # Those that cannot work without it. The others have it only in Revisions without traffic.
    vital_to: tuple[Key, ...]
    # Those whose next deploy pulls it, because it is in their template.
    next_deploy_of: tuple[Key, ...]

    @property
    def moved(self) -> bool:
        return self.source not in (None, self.target)


class _Use(NamedTuple):
    image: str
    digest: str | None
    pinned: bool
    user: Key
    vital: bool
    in_template: bool


def inventory(before: Bundle, after: Bundle, image_map: Object | None, pin_digests: bool) -> list[Image]:
    """The images of a bundle after the maps and patches, each with its name in the bundle before them."""
    moves = ImageMap({"image_map": image_map})
    old_names = {use.image for use in _uses(before, pin_digests)}
    sources: dict[str, list[str | None]] = defaultdict(list)
    for name in sorted(old_names):
        sources[image_names.identity(moves.image(name))].append(name)

    grouped: dict[tuple[str, str | None, bool], list[_Use]] = defaultdict(list)
    for use in _uses(after, pin_digests):
        grouped[use.image, use.digest, use.pinned].append(use)

    found = [
        Image(
            source,
            target,
            digest,
            pinned,
            needed_by=tuple(sorted({use.user for use in uses})),
            vital_to=tuple(sorted({use.user for use in uses if use.vital})),
            next_deploy_of=tuple(sorted({use.user for use in uses if use.in_template})),
        )
        for (target, digest, pinned), uses in grouped.items()
        for source in sources.get(target) or [target if target in old_names else None]
    ]
    return sorted(found, key=lambda image: (image.target, image.digest or "", image.source or ""))


def _uses(bundle: Bundle, pin_digests: bool) -> Iterator[_Use]:
    for workload in bundle.workloads:
        yield from _workload_uses(workload, pin_digests)
    for obj in bundle.objects:
        for pod in pods.pod_specs(obj.get("spec")):
            for name in _names(pod):
                digest = image_names.digest_of(name)
                yield _Use(name, digest, digest is not None, key_of(obj), vital=True, in_template=False)


def _workload_uses(workload: Workload, pin_digests: bool) -> Iterator[_Use]:
    in_template = set(_names(workload.template["spec"]))
    in_newest = set()
    routed = {target["revision"] for target in workload.traffic}
    for revision in workload.revisions:
        # A Route of its own may send traffic to any Revision of a lone Configuration.
        vital = revision.name in routed if workload.kind == "Service" else revision.ready is not False
        newest = revision.name == workload.latest_created
        written = image_names.of(revision.spec)
        for image, resolved in zip(written, revision.digests or [""] * len(written), strict=False):
            if not image:
                continue
            name = image_names.identity(image)
            ran = image_names.identity(resolved) if resolved and "@" not in name else name
            digest = image_names.digest_of(ran)
            pinned = digest is not None and (pin_digests or "@" in name)
            if pinned and image_names.repository(ran) != image_names.repository(name):
                name = ran
            if newest:
                in_newest.add(name)
            yield _Use(name, digest, pinned, workload.key, vital, newest and name in in_template)
    for name in in_template - in_newest:
        digest = image_names.digest_of(name)
        yield _Use(name, digest, digest is not None, workload.key, vital=False, in_template=True)


def _names(pod: Object) -> list[str]:
    named = [container.get("image") for container in pods.containers_in(pod)]
    return [image_names.identity(image) for image in named if image and isinstance(image, str)]
