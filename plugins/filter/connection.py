# SPDX-License-Identifier: GPL-3.0-or-later
# ruff: noqa: E402
"""One side's role variables as connection options."""

from __future__ import annotations

DOCUMENTATION = r"""
name: connection
short_description: Gather one cluster's connection options
version_added: 1.0.0
description:
  - Merges a dictionary of connection options with single ones, and leaves out those that are null or empty.
  - Paths become absolute, from the folder that Ansible was started in.
positional: kubeconfig, context
options:
  _input:
    description: Connection options, as a dictionary or as C(key=value,key=value). May be null or empty.
    type: raw
    required: true
  kubeconfig:
    description: A path, or the content as text or as a dictionary. Wins over the input's.
    type: raw
  context:
    description: A context's name. Wins over the input's.
    type: str
  side:
    description: What an error calls this cluster.
    type: str
    default: cluster
"""

EXAMPLES = r"""
- name: Add a context to other options
  ansible.builtin.assert:
    that: options.context == 'old' and options.validate_certs == 'no'
  vars:
    options: "{{ 'validate_certs=no' | knops.knative.connection(context='old') }}"
"""

RETURN = r"""
_value:
  description: Options for the modules of this collection.
  type: dict
"""

from collections.abc import Callable
from typing import Any

from ..plugin_utils._settings import FilterError, as_kubeconfig, as_list, as_map, as_path, as_text, is_unset

READERS: dict[str, Callable[[Any], Any]] = {
    "kubeconfig": as_kubeconfig,
    "context": as_text,
    "host": as_text,
    "api_key": as_text,
    "ca_cert": as_path,
    "client_cert": as_path,
    "client_key": as_path,
    "validate_certs": as_text,
    "proxy": as_text,
    "no_proxy": as_text,
    "impersonate_user": as_text,
    "impersonate_groups": as_list,
}


def connection(options: Any, kubeconfig: Any = None, context: Any = None, side: str = "cluster") -> dict[str, Any]:
    try:
        return _gather(options, kubeconfig, context)
    except FilterError as error:
        problem = error.message
    raise FilterError(f"In the connection to the {side}: {problem}")


def _gather(options: Any, kubeconfig: Any, context: Any) -> dict[str, Any]:
    given = [] if is_unset(options) else list(as_map(options).items())
    if unknown := sorted(name for name, _value in given if name not in READERS):
        raise FilterError(f"Not a connection option: {', '.join(unknown)}. Use {', '.join(READERS)}.")
    given += [("kubeconfig", kubeconfig), ("context", context)]
    return {name: READERS[name](value) for name, value in given if not is_unset(value)}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"connection": connection}
