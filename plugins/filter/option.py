# SPDX-License-Identifier: GPL-3.0-or-later
# ruff: noqa: E402
"""A role variable as a module option."""

from __future__ import annotations

DOCUMENTATION = r"""
name: option
short_description: Turn a variable or a survey answer into a module option
version_added: 1.0.0
description:
  - Reads the strings that C(-e key=value) and AWX surveys give, and lets real lists and dictionaries through.
  - Null and an empty string mean that the option is not set. V(false), V(0) and an empty list are values.
positional: unset, kind
options:
  _input:
    description: The variable.
    type: raw
    required: true
  unset:
    description: What to return where the variable is not set, usually C(omit).
    type: raw
    required: true
  kind:
    description: How to read a string.
    type: str
    default: text
    choices:
      text: As it is, without the space around it. The module converts booleans and numbers.
      path: Relative to the folder that Ansible was started in.
      path_or_text: A path where such a file exists, else text.
      list: Items between commas or line breaks, or JSON.
      batches: A list of numbers and percentages, for a play's C(serial).
      map: A list of C(old=new), or JSON.
      documents: A list of dictionaries in JSON or YAML.
"""

EXAMPLES = r"""
- name: Read a survey answer
  ansible.builtin.assert:
    that: "'shop, blog' | knops.knative.option(omit, 'list') == ['shop', 'blog']"
"""

RETURN = r"""
_value:
  description: The option's value, or O(unset).
  type: raw
"""

from collections.abc import Callable
from typing import Any

from ..plugin_utils._settings import READERS, is_unset


def option(value: Any, unset: Any, kind: str = "text") -> Any:
    return unset if is_unset(value) else READERS[kind](value)


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"option": option}
