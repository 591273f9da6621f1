# SPDX-License-Identifier: GPL-3.0-or-later
"""The warnings that the names of images give rise to, with no registry asked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ..._backup.pulled_images import Image
from ..._core import image_names
from ..._core.bundle import Bundle
from ..._core.lists import some
from ..._core.objects import Key, Object
from .logins import PullSecrets


def unmoved(images: list[Image]) -> list[str]:
    """Where image_map moves some images, those that it leaves at their old registry."""
    new_registries = {image_names.registry(image.target) for image in images if image.moved}
    left: dict[str, list[Image]] = defaultdict(list)
    for image in images if new_registries else ():
        registry = image_names.registry(image.target)
        if image.source == image.target and image_names.has_registry(image.target) and registry not in new_registries:
            left[registry].append(image)
    return [
        f"image_map does not move {some(image_names.repository(image.target) for image in stay)}, so the target "
        f"pulls from {registry} for {some(user for image in stay for user in image.needed_by)}. "
        "Add an entry to image_map if the target cannot reach that registry, or if it is going away."
        for registry, stay in left.items()
    ]


def pull_secrets(images: list[Image], bundle: Bundle, at_target: Iterable[Object] = ()) -> list[str]:
    """Pods that had a login for an image's old place, and have none for its new one."""
    secrets = PullSecrets(bundle, at_target)
    lacking: dict[tuple[Key, str], set[Key]] = defaultdict(set)
    for image in images:
        if image.source is None or not image.moved or not image_names.has_registry(image.target):
            continue
        for user in image.needed_by:
            # One that the bundle lacks may have been made at the target, for the new registry.
            if all(map(secrets.is_readable, secrets.used_by([user]))) and not secrets.logins(image.target, [user]):
                for login in secrets.logins(image.source, [user]):
                    lacking[login.secret, image_names.registry(image.target)].add(user)
    return [
        f"The pull secret {secret.namespace}/{secret.name} has no entry for {registry}, where image_map sends the "
        f"images of {some(users)}. Add one, unless the target's nodes may pull from there by themselves."
        for (secret, registry), users in sorted(lacking.items())
    ]
