# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask the registries what they hold, and decide what is missing and what to copy. Nothing is written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..._backup.pulled_images import Image
from ..._core import image_names
from ..._core.errors import KnopsError
from ..._core.lists import some
from ..._core.objects import Key
from ..._core.parallel import each
from ..._core.problem import Effect, Problem
from .logins import PullSecrets
from .plan import Copy, problems_of
from .skopeo import Denied, Found, Skopeo

SIDE_BY_SIDE = 12
# The platform under which an index lists an attestation, which no node pulls.
_NO_PLATFORM = "unknown/unknown"


@dataclass(frozen=True)
class Survey:
    copies: tuple[Copy, ...]
    problems: tuple[Problem, ...]


def survey(images: list[Image], secrets: PullSecrets, skopeo: Skopeo, *, copy: bool, overwrite_tags: bool) -> Survey:
    by_name: dict[str, list[Image]] = defaultdict(list)
    for image in images:
        by_name[image.target].append(image)
    local = [name for name in by_name if not image_names.has_registry(name)]
    unchecked = Problem(
        "local-image", Effect.UNCHECKED, f"whether the target's nodes hold {some(local)}, since no registry does"
    )
    names = [
        _Name(same, secrets, skopeo, copy, overwrite_tags)
        for name, same in by_name.items()
        if image_names.has_registry(name)
    ]
    each(_Name.examine, names, SIDE_BY_SIDE)
    problems = [*([unchecked] if local else []), *(problem for name in names for problem in name.problems)]
    return Survey(tuple(copy for name in names for copy in name.copies), tuple(dict.fromkeys(problems)))


def _keys(groups: Iterable[Iterable[Key]]) -> frozenset[Key]:
    return frozenset(key for group in groups for key in group)


def _lacks(image: str, found: Found, absent: list[str]) -> str:
    return f"{image} lacks its images for {some(found.platforms[digest] or digest for digest in absent)}"


class _Name:
    """One name at the target: its tag, and each digest that the tag has stood for."""

    def __init__(self, images: list[Image], secrets: PullSecrets, skopeo: Skopeo, copy: bool, overwrite: bool) -> None:
        self.problems: list[Problem] = []
        self.copies: list[Copy] = []
        self._images, self._secrets, self._skopeo, self._overwrite = images, secrets, skopeo, overwrite
        self._target = images[0].target
        self._users = _keys(image.needed_by for image in images)
        self._moved_from = sorted({image.source for image in images if image.source and image.moved})
        self._sources = list(filter(image_names.has_registry, self._moved_from)) if copy else []
        self._copying = copy
        # What the target's tag points to, once that is known.
        self._tagged: str | None = None

    def examine(self) -> None:
        by_tag = [image for image in self._images if not image.pinned]
        vital_to = _keys(image.vital_to for image in by_tag)
        needed_by = _keys(image.needed_by for image in by_tag) | _keys(image.next_deploy_of for image in self._images)
        tag_error = None
        try:
            if image_names.digest_of(self._target) is None:
                self._tag(vital_to, needed_by)
        except KnopsError as error:
            tag_error = error
        for digest, image in {image.digest: image for image in self._images if image.pinned}.items():
            try:
                if digest is not None and digest != self._tagged:
                    self._digest(digest, image)
            except KnopsError as error:
                self.problems += problems_of(error, image.vital_to, image.needed_by)
        # Last, so that nobody is warned about the tag of an image that they lack altogether.
        if tag_error:
            failed = {problem.key for problem in self.problems}
            self.problems += problems_of(tag_error, vital_to, needed_by - failed)

    def _warn(self, cause: str, way_out: str = "") -> None:
        self.problems.append(Problem("image-differs", Effect.WARNS, cause, way_out))

    def _tag(self, vital_to: frozenset[Key], needed_by: frozenset[Key]) -> None:
        """The target's tag should point where the source's does, or to what runs."""
        has = self._tagged = self._at_target(self._target)
        current = [image for image in self._images if image.next_deploy_of or not image.pinned]
        ran = {image.digest for image in current}
        if has and all(image.pinned and image.digest == has for image in current):
            return
        if not self._sources:
            if has is None:
                raise self._missing(self._target)
            if self._moved_from and has not in ran and None not in ran:
                self._warn(
                    f"The tag {self._target} points to {has}, but the source ran {some(ran)}. "
                    f"A Revision of {some(needed_by)} that is made from that tag runs another image"
                )
            return

        try:
            source, found = self._source_of_tag(ran)
        except KnopsError as error:
            if has is None:
                raise
            if ran != {has}:
                self._warn(f"The tag {self._target} is used as it is. {error.cause}", error.way_out)
            return
        # A tag that only old Revisions name is set if it still fits: registries clean up images that have none.
        wanted = needed_by or found.digest in {image.digest for image in self._images}
        if has == found.digest or not wanted:
            return
        if has and not self._overwrite:
            raise KnopsError(
                f"The tag {self._target} points to {has}, and not to {found.digest} as it should. It was left so",
                "Set overwrite_tags to move it",
            )
        if has:
            self._warn(f"overwrite_tags moves the tag {self._target} from {has} to {found.digest}")
        self._plan(source, found, self._target, vital_to, needed_by, replaces=has)

    def _source_of_tag(self, ran: set[str | None]) -> tuple[str, Found]:
        answers = {source: self._look_up(source) for source in self._sources}
        held = {found.digest: (source, found) for source, found in answers.items() if found.digest}
        if len(held) > 1:
            raise KnopsError(
                f"{' and '.join(self._sources)} are different images, and both would become {self._target}",
                "map them apart in image_map",
            )
        if held:
            return held.popitem()[1]
        # The source's tag is gone, but the image that ran under it may still be there.
        digest = next(iter(ran)) if len(ran) == 1 else None
        if digest is None:
            raise self._missing(self._target)
        return self._source_of_digest(digest)

    def _digest(self, digest: str, image: Image) -> None:
        for index, copy in enumerate(self.copies):
            if copy.digest == digest:
                vital_to, needed_by = copy.vital_to.union(image.vital_to), copy.needed_by.union(image.needed_by)
                self.copies[index] = replace(copy, vital_to=vital_to, needed_by=needed_by)
                return
        target = image_names.by_digest(self._target, digest)
        if self._at_target(target) is None:
            self._plan(*self._source_of_digest(digest), target, frozenset(image.vital_to), frozenset(image.needed_by))

    def _source_of_digest(self, digest: str) -> tuple[str, Found]:
        for source in self._sources:
            found = self._look_up(image_names.by_digest(source, digest))
            if found.digest:
                return source, found
        raise self._missing(image_names.by_digest(self._target, digest))

    def _plan(
        self,
        source: str,
        found: Found,
        target: str,
        vital_to: frozenset[Key],
        needed_by: frozenset[Key],
        replaces: str | None = None,
    ) -> None:
        if found.digest is None:
            raise self._missing(source)
        exact = image_names.by_digest(source, found.digest)
        if absent := self._skopeo.absent(source, found):
            raise KnopsError(
                f"{_lacks(source, found, absent)}, and only a whole image can be copied with its digest",
                "Complete it there with 'skopeo copy --all', or copy it from where it was mirrored",
            )
        logins = self._secrets.logins(target, self._users)
        self.copies.append(Copy(exact, target, found.digest, vital_to, needed_by, found.login, logins, replaces))

    def _look_up(self, image: str) -> Found:
        return self._skopeo.look_up(image, self._secrets.logins(image, self._users))

    def _at_target(self, image: str) -> str | None:
        registry = image_names.registry(image)
        try:
            found = self._look_up(image)
        except Denied:
            if not self._sources:
                raise
            # It may only be that the repository is new. The copy finds out.
            unknown = f"whether we may write to {registry}, which does not let us read there"
            self.problems.append(Problem("registry-not-readable", Effect.UNCHECKED, unknown))
            return None
        for secret in found.refused:
            self._warn(
                f"{registry} refuses the login in the pull secret {secret.namespace}/{secret.name}",
                "Correct it, unless the target's nodes may pull from there by themselves",
            )
        self._check_platforms(image, found)
        return found.digest

    def _check_platforms(self, image: str, found: Found) -> None:
        pulled = {digest: platform for digest, platform in found.platforms.items() if platform != _NO_PLATFORM}
        absent = self._skopeo.absent(image, replace(found, platforms=pulled))
        way_out = "Complete it there with 'skopeo copy --all'"
        if absent and len(absent) == len(pulled):
            raise KnopsError(f"{image} is an index, and the registry has none of its images", way_out)
        if absent:
            self._warn(_lacks(image, found, absent), f"{way_out}, unless the target has no such nodes")

    def _missing(self, image: str) -> KnopsError:
        if self._sources:
            return KnopsError(
                f"The image {image} does not exist, nor is it at {some(map(image_names.repository, self._sources))} "
                "to be copied",
                "Push it to one of the two",
            )
        can_copy = not self._copying and any(map(image_names.has_registry, self._moved_from))
        way_out = 'Set images to "copy", or push it there' if can_copy else "Push it there, or correct image_map"
        return KnopsError(f"The image {image} does not exist", way_out)
