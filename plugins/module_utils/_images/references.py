# SPDX-License-Identifier: GPL-3.0-or-later
"""The parts of an image's name, once it is spelled out as REGISTRY/PATH:TAG or REGISTRY/PATH@DIGEST."""

from __future__ import annotations

# Knative does not look these up: their images are loaded onto the nodes.
_NO_REGISTRY = ("dev.local", "ko.local", "kind.local")


def registry(image: str) -> str:
    return image.partition("/")[0]


def has_registry(image: str) -> bool:
    return registry(image) not in _NO_REGISTRY


def repository(image: str) -> str:
    """REGISTRY/PATH."""
    folder, _slash, last = image.partition("@")[0].rpartition("/")
    return f"{folder}/{last.partition(':')[0]}"


def digest(image: str) -> str | None:
    return image.partition("@")[2] or None


def by_digest(image: str, digest: str) -> str:
    return f"{repository(image)}@{digest}"
