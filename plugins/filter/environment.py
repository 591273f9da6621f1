# SPDX-License-Identifier: GPL-3.0-or-later
"""The environment in which the role runs a module."""

from __future__ import annotations

DOCUMENTATION = r"""
name: environment
short_description: Keep environment variables from redirecting a named context
version_added: 1.0.0
author: knops.knative maintainers (!UNKNOWN)
description:
  - A connection with a context, but no kubeconfig and no host, takes the rest from the environment. There a stray
    E(K8S_AUTH_HOST) would send both sides of a migration to one cluster. For such connections this filter blanks
    every C(K8S_AUTH_*) variable but E(K8S_AUTH_KUBECONFIG).
  - It also makes a relative E(KUBECONFIG) absolute, since a local module runs in the playbook's folder.
options:
  _input:
    description: The task's connections, as P(knops.knative.connection#filter) returns them.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Run a task with nothing that could redirect its context
  ansible.builtin.command: printenv K8S_AUTH_HOST
  environment: "{{ [{'context': 'old'}] | knops.knative.environment }}"
  changed_when: false
"""

RETURN = r"""
_value:
  description: A value for the C(environment) keyword.
  type: dict
"""

import os
from collections.abc import Callable
from typing import Any

from ..plugin_utils._settings import as_paths

KUBECONFIGS = ("KUBECONFIG", "K8S_AUTH_KUBECONFIG")


def environment(connections: list[dict[str, Any]]) -> dict[str, str]:
    paths = {name: as_paths(os.environ[name]) for name in KUBECONFIGS if os.environ.get(name)}
    changes = {name: path for name, path in paths.items() if path != os.environ[name]}
    if any("context" in options and not {"kubeconfig", "host"} & set(options) for options in connections):
        stray = {"K8S_AUTH_HOST", *(name for name in os.environ if name.startswith("K8S_AUTH_"))}
        changes |= dict.fromkeys(sorted(stray.difference(KUBECONFIGS)), "")
    return changes


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"environment": environment}
