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
  - It also knows the names that people guess, such as V(migrate_context) and V(migrate_dry_run).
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

from .connection import READERS as CONNECTION

# Left unread, each of these would send a run to another cluster, or make a real run of a trial.
GUESSES = {
    **dict.fromkeys(("check", "check_mode", "dry_run", "dryrun"), "run with --check"),
    **dict.fromkeys(("src", "dest"), "write migrate_file"),
    **dict.fromkeys(CONNECTION, "set it inside migrate_source or migrate_target"),
    **{f"{side}_{name}": f"set it inside migrate_{side}" for side in ("source", "target") for name in CONNECTION},
    **{name: f"write migrate_source_{name} or migrate_target_{name}" for name in ("kubeconfig", "context")},
    **dict.fromkeys(("source_namespace", "source_namespaces"), "write migrate_namespaces"),
    **dict.fromkeys(("target_namespace", "target_namespaces"), "write migrate_namespace_map"),
    **dict.fromkeys(("service", "services"), "write migrate_names"),
    **dict.fromkeys(("plan", "plan_id"), "write migrate_expect_plan"),
    **dict.fromkeys(("targets", "inventory"), "write migrate_hosts"),
    "limit": "run with --limit",
    **dict.fromkeys(("at", "date", "git_date", "git_time"), "write migrate_git_at"),
}


def misspelt(names: list[str], known: list[str]) -> list[str]:
    advice = GUESSES | {name.partition("_")[2]: f"write {name}" for name in known}
    return [
        f"{name} is not a variable of this role: {advice[stem]}, or rename it if it is your own."
        for name in sorted(set(names) - set(known))
        for stem in get_close_matches(name.partition("_")[2], advice, n=1, cutoff=0.85)
    ]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"misspelt": misspelt}
