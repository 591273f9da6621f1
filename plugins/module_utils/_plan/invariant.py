# SPDX-License-Identifier: GPL-3.0-or-later
"""What must hold so that the next deploy makes a Revision of its own, and serves its own code."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from .._model import names
from .._model.objects import dig, template_of
from .._model.parts import ServiceParts

_LABEL = f"metadata.labels[{names.GENERATION}]"


class Fault(NamedTuple):
    kind: str
    name: str
    field: str
    expected: object
    found: object


def template_revision(parts: ServiceParts) -> str | None:
    """The Revision that Knative takes for the template's."""
    template, numbers = template_of(parts.configuration), parts.generation_labels
    if name := dig(template, "metadata", "name"):
        fits = name in numbers and (
            numbers[name] == parts.generation or parts.revisions[name]["spec"] == template["spec"]
        )
        return name if fits else None
    return next((name for name, number in sorted(numbers.items()) if number == parts.generation), None)


def faults(parts: ServiceParts) -> list[Fault]:
    numbers, found = parts.generation_labels, []
    shared = {number for number, count in Counter(numbers.values()).items() if count > 1}
    for name, number in sorted(numbers.items()):
        if number is None:
            found.append(Fault("Revision", name, _LABEL, "a number", None))
        elif number > parts.generation:
            expected = f"at most {parts.generation}, or a later deploy reuses this Revision and serves its old code"
            found.append(Fault("Revision", name, _LABEL, expected, number))
        elif number in shared:
            found.append(Fault("Revision", name, _LABEL, "a number that no other Revision has", number))
    if parts.configuration:
        following = names.generated_name(parts.configuration["metadata"]["name"], parts.generation + 1)
        if parts.find(following) and following not in {fault.name for fault in found}:
            found.append(Fault("Revision", following, "metadata.name", "free for the next deploy", "taken"))
    return found
