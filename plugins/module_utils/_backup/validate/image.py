# SPDX-License-Identifier: GPL-3.0-or-later
"""Rules for the name of an image. They are those of go-containerregistry, with which Knative's webhook parses it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._core.problem import Problem
from .fields import error

# What Go takes as the host of a URL.
_REGISTRY = re.compile(r"""(?:\[[0-9A-Fa-f:.]+\]|[^\x00-\x20\x7f#%/?@\[\\^`{|}]*?)(?::[0-9]*)?""")
_PATH = re.compile(r"[a-z0-9_./-]{2,255}(?::[A-Za-z0-9_.-]{0,128})?(?:@sha256:[0-9a-f]{64})?")


def problems(image: str, field: str) -> Iterator[Problem]:
    if not image.strip():
        yield error(field, "The image is missing; give one.")
    elif image == "scratch":
        yield error(
            field,
            "The image 'scratch' is empty, and only Cloud Run fills it at each start; "
            "build an image with the code, and set it with patches.",
        )
    elif not _parses(image):
        yield error(
            field,
            f"Knative cannot parse the image {image!r}; give one such as registry.example/team/app:1, "
            "with the path in lower case and any placeholder filled in.",
        )


def _parses(image: str) -> bool:
    first, slash, rest = image.partition("/")
    if not slash or not ("." in first or ":" in first):
        return bool(_PATH.fullmatch(image))
    # As in ko://, a colon with nothing behind it is a port too.
    port = first.rpartition("]")[2].partition(":")[2].rpartition(":")[2]
    return bool(_REGISTRY.fullmatch(first) and re.fullmatch(r"[0-9]*", port) and _PATH.fullmatch(rest))
