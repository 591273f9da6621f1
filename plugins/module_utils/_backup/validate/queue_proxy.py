# SPDX-License-Identifier: GPL-3.0-or-later
"""Rules for the annotations that size the queue-proxy."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._core.problem import Problem
from .fields import error

_PREFIX = "queue.sidecar.serving.knative.dev/"
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_FLOAT = re.compile(_NUMBER + r"(?:[eE][-+]?[0-9]+)?")
_QUANTITY = re.compile(_NUMBER + r"(?:[KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?")
_SIZES = re.compile(r"(?:cpu|memory|ephemeral-storage)-resource-(?:request|limit)")


def problems(annotations: dict[str, str]) -> Iterator[Problem]:
    for key, value in annotations.items():
        if not key.startswith(_PREFIX):
            continue
        name, field = key.removeprefix(_PREFIX), f"annotations[{key!r}]"
        if name in ("resourcePercentage", "resource-percentage"):
            if not (_FLOAT.fullmatch(value) and 0.1 <= float(value) <= 100):
                yield error(field, f"{value!r} is out of range; give a number from 0.1 to 100.")
        elif _SIZES.fullmatch(name) and (not _QUANTITY.fullmatch(value) or value.startswith("-")):
            yield error(field, f"{value!r} is no quantity; give one such as 100m or 200Mi.")
