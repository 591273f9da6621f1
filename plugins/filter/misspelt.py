# SPDX-License-Identifier: GPL-3.0-or-later
# ruff: noqa: E402
"""Variables that were probably meant for the role."""

from __future__ import annotations

DOCUMENTATION = r"""
name: misspelt
short_description: Find variable names that nearly match known ones
version_added: 1.0.0
description:
  - Names that are known, and names that are nothing like a known one, pass.
  - What comes before the first underscore is the role's prefix, and does not count as likeness.
positional: known
options:
  _input:
    description: The names of the variables that are set.
    type: list
    elements: str
    required: true
  known:
    description: The names that are read.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Notice a missing letter
  ansible.builtin.assert:
    that: "['migrate_namespace'] | knops.knative.misspelt(['migrate_namespaces']) | length == 1"
"""

RETURN = r"""
_value:
  description: A sentence for each near miss.
  type: list
  elements: str
"""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any


def misspelt(names: list[str], known: list[str]) -> list[str]:
    by_stem = {name.partition("_")[2]: name for name in known}
    return [
        f"{name} is not a variable of this role: write {by_stem[stem]}, or rename it if it is your own."
        for name in sorted(set(names) - set(known))
        for stem in get_close_matches(name.partition("_")[2], by_stem, n=1, cutoff=0.85)
    ]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"misspelt": misspelt}
