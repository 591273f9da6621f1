# SPDX-License-Identifier: GPL-3.0-or-later
# ruff: noqa: E402
"""A result as a table for people."""

from __future__ import annotations

DOCUMENTATION = r"""
name: table
short_description: Show the result of a module as a table
version_added: 1.0.0
description:
  - One row for each Service with its outcome, number of Revisions, traffic and URL. Failures come first.
  - The reasons for failures, the differences and the counts follow.
  - For a task with a loop, there is one table for each item, under the item's number and, if it is text, the item.
positional: most
options:
  _input:
    description: What a module of this collection returned, what a loop over it registered, or a list of results.
    type: raw
    required: true
  most:
    description: The most rows to show.
    type: int
    default: 50
  check_mode:
    description: Whether the result is that of check mode. The last line then says that nothing was written.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Show a result
  ansible.builtin.debug:
    msg: "{{ result | knops.knative.table }}"
  vars:
    result:
      summary: {created: 1}
      services:
        - {namespace: shop, name: cart, outcome: created}
"""

RETURN = r"""
_value:
  description: The lines of the table.
  type: list
  elements: str
"""

from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils._report.table import table as table_of_one
from ..module_utils._report.view import plain
from ..plugin_utils._settings import FilterError


def table(result: Any, most: int = 50, check_mode: bool = False) -> list[str]:
    if isinstance(result, Mapping) and "results" not in result:
        return ["Skipped."] if result.get("skipped") is True else table_of_one(dict(result), most, check_mode)
    results = result["results"] if isinstance(result, Mapping) else result
    if not isinstance(results, list | tuple) or not all(isinstance(each, Mapping) for each in results):
        raise FilterError("The filter table takes what a module of knops.knative returned: register that task.")
    lines = []
    for number, each in enumerate(results, 1):
        lines += [_heading(number, each), *table(each, most, check_mode), ""]
    return lines[:-1]


def _heading(number: int, result: Mapping[str, Any]) -> str:
    """Only an item that is one short line of text is shown: another may be a connection, with its credentials."""
    item = result.get(result.get("ansible_loop_var", "item"))
    is_name = isinstance(item, str) and len(item) <= 200 and not set(item) & set("\n{")
    return f"Item {number}: {plain(item)}" if is_name else f"Item {number}:"


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"table": table}
