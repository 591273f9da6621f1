# SPDX-License-Identifier: GPL-3.0-or-later
# ruff: noqa: E402
"""A result as a table for people."""

from __future__ import annotations

DOCUMENTATION = r"""
name: table
short_description: Show the result of an export, import or verification as a table
version_added: 1.0.0
description:
  - One row for each Service with its outcome, number of Revisions, traffic and URL. Failures come first.
  - The reasons for failures, the differences and the counts follow.
positional: most
options:
  _input:
    description: What M(knops.knative.kn_export), M(knops.knative.kn_import) or M(knops.knative.kn_verify) returned.
    type: dict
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

from collections.abc import Callable
from typing import Any

from ..module_utils._report.table import table


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"table": table}
