# SPDX-License-Identifier: GPL-3.0-or-later
"""What must hold so that the next deploy makes a Revision of its own, and serves its own code."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from .._model import names
from .._model.objects import dig, template_of
from .site import Site

_LABEL = f"metadata.labels[{names.GENERATION}]"


class Fault(NamedTuple):
    kind: str
    name: str
    field: str
    expected: object
    found: object


def template_revision(site: Site) -> str | None:
    """The Revision that Knative takes for the template's."""
    template, numbers = template_of(site.configuration), site.numbers
    if name := dig(template, "metadata", "name"):
        fits = name in numbers and (
            numbers[name] == site.generation or site.revisions[name]["spec"] == template["spec"]
        )
        return name if fits else None
    return next((name for name, number in sorted(numbers.items()) if number == site.generation), None)


def faults(site: Site) -> list[Fault]:
    numbers, found = site.numbers, []
    shared = {number for number, count in Counter(numbers.values()).items() if count > 1}
    for name, number in sorted(numbers.items()):
        if number is None:
            found.append(Fault("Revision", name, _LABEL, "a number", None))
        elif number > site.generation:
            expected = f"at most {site.generation}, or a later deploy reuses this Revision and serves its old code"
            found.append(Fault("Revision", name, _LABEL, expected, number))
        elif number in shared:
            found.append(Fault("Revision", name, _LABEL, "a number that no other Revision has", number))
    if site.configuration:
        following = names.generated_name(site.configuration["metadata"]["name"], site.generation + 1)
        if site.find(following) and following not in {fault.name for fault in found}:
            found.append(Fault("Revision", following, "metadata.name", "free for the next deploy", "taken"))
    return found
