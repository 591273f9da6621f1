# SPDX-License-Identifier: GPL-3.0-or-later
"""The rules for generation labels by which the next deploy makes a Revision of its own, and serves its own code."""

from __future__ import annotations

from collections import Counter

from ...._core import names
from ...._core.changes import Difference
from ...._core.parts import ServiceParts

_LABEL = f"metadata.labels[{names.GENERATION}]"


def faults(parts: ServiceParts) -> list[Difference]:
    numbers, found = parts.generation_labels, []
    shared = {number for number, count in Counter(numbers.values()).items() if count > 1}
    for name, number in sorted(numbers.items()):
        if number is None:
            found.append(Difference("Revision", name, _LABEL, "a number", None))
        elif number > parts.generation:
            expected = f"at most {parts.generation}, or a later deploy reuses this Revision and serves its old code"
            found.append(Difference("Revision", name, _LABEL, expected, number))
        elif number in shared:
            found.append(Difference("Revision", name, _LABEL, "a number that no other Revision has", number))
    if parts.configuration:
        following = names.generated_name(parts.configuration["metadata"]["name"], parts.generation + 1)
        if parts.find(following) and following not in {fault.name for fault in found}:
            found.append(Difference("Revision", following, "metadata.name", "free for the next deploy", "taken"))
    return found
