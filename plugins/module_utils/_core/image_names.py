# SPDX-License-Identifier: GPL-3.0-or-later
"""Image names and their parts, spelled out as Knative spells them: REGISTRY/PATH:TAG or REGISTRY/PATH@DIGEST."""

from __future__ import annotations

import re

from .objects import Object, containers, copied

HUB = "index.docker.io"
# Knative does not look these up: their images are loaded onto the nodes.
NO_REGISTRY = ("dev.local", "ko.local", "kind.local")
PINNED = re.compile(r"[^@\s]+@[^@\s]+")


def normalise(image: str) -> str:
    """Add what a short name leaves out: "nginx:1" is "index.docker.io/library/nginx:1"."""
    host, slash, path = image.partition("/")
    if not slash or not ("." in host or ":" in host or host == "localhost"):
        host, path = HUB, image
    if host in (HUB, "docker.io"):
        return f"{HUB}/{path if '/' in path else 'library/' + path}"
    return image


def identity(image: str) -> str:
    """One spelling for all names of an image. Beside a digest, a tag means nothing."""
    name, at, digest = normalise(image).partition("@")
    folder, _slash, last = name.rpartition("/")
    last, _colon, tag = last.partition(":")
    return f"{folder}/{last}@{digest}" if at else f"{folder}/{last}:{tag or 'latest'}"


def of(pod: Object) -> list[str]:
    return [container.get("image") or "" for container in containers(pod)]


def replaced(pod: Object, images: list[str]) -> Object:
    """A copy of the pod spec with these images, in the order of containers(). "" keeps the image."""
    result: Object = copied(pod)
    for container, image in zip(containers(result), images, strict=False):
        if image:
            container["image"] = image
    return result


def registry(image: str) -> str:
    return image.partition("/")[0]


def has_registry(image: str) -> bool:
    return registry(image) not in NO_REGISTRY


def repository(image: str) -> str:
    """REGISTRY/PATH."""
    folder, _slash, last = image.partition("@")[0].rpartition("/")
    return f"{folder}/{last.partition(':')[0]}"


def digest_of(image: str) -> str | None:
    return image.partition("@")[2] or None


def by_digest(image: str, digest: str) -> str:
    return f"{repository(image)}@{digest}"
