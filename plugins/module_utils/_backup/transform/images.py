# SPDX-License-Identifier: GPL-3.0-or-later
"""image_map: the same images from another registry."""

from __future__ import annotations

import re

from ..._core import image_names
from ..._core.bundle import Bundle
from ..._core.errors import KnopsError
from ..._core.objects import Object, dig
from ..._kinds import pods
from .maps import Map

_PREFIX = r"[A-Za-z0-9][\w.-]*(?::[0-9]+)?(?:/[a-z0-9][\w.-]*)*"
# kn puts this image back at the next update.
_USER_IMAGE = "client.knative.dev/user-image"


class ImageMap(Map):
    def __init__(self, params: Object) -> None:
        meaning = "a registry or a repository, such as old.example/team, with no scheme and no tag"
        super().__init__(params, "image_map", _PREFIX, _PREFIX, meaning, lambda text: text.rstrip("/"))
        self._keys: dict[str, str] = {}
        for key, new in self.entries.items():
            for spelling in _spellings(key):
                if self.entries[self._keys.setdefault(spelling, key)] != new:
                    raise KnopsError(f"image_map: {self._keys[spelling]} and {key} are the same", "remove one")

    def image(self, image: str) -> str:
        full = image_names.normalise(image) if image else ""
        parts = re.fullmatch(r"([^@]*/[^/:@]*)(.*)", full, re.DOTALL)
        prefix = parts[1] if parts else ""
        while prefix:
            if prefix in self._keys:
                return f"{self.first(self._keys[prefix])}{full[len(prefix) :]}"
            prefix = prefix.rpartition("/")[0]
        return image

    def apply(self, bundle: Bundle) -> None:
        for workload in bundle.workloads:
            self._pod(workload.template["spec"], dig(workload.template, "metadata", "annotations") or {})
            for revision in workload.revisions:
                self._pod(revision.spec, revision.annotations)
                revision.digests = [self._digest(digest) for digest in revision.digests]
        for obj in bundle.objects:
            for pod in pods.pod_specs(obj.get("spec")):
                self._pod(pod, {})

    def _digest(self, digest: str) -> str:
        moved = self.image(digest)
        return digest if moved == digest else image_names.normalise(moved)

    def _pod(self, pod: Object, annotations: dict[str, str]) -> None:
        for container in pods.containers_in(pod):
            if container.get("image") and isinstance(container["image"], str):
                container["image"] = self.image(container["image"])
        if annotations.get(_USER_IMAGE):
            annotations[_USER_IMAGE] = self.image(annotations[_USER_IMAGE])


def _spellings(prefix: str) -> set[str]:
    """A prefix in full. On Docker Hub one word may be an official image or an organisation."""
    host, _slash, path = prefix.partition("/")
    if host not in ("docker.io", image_names.HUB):
        if "." in host or ":" in host or host == "localhost":
            return {prefix}
        path = prefix
    return (
        {f"{image_names.HUB}/{path}", image_names.normalise(f"{image_names.HUB}/{path}")} if path else {image_names.HUB}
    )
