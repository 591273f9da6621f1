# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
# ruff: noqa: E402
"""Which hosts a playbook runs for."""

from __future__ import annotations

DOCUMENTATION = r"""
name: _hosts
short_description: The hosts of this collection's playbooks (internal)
version_added: 1.1.0
author: The knops.knative authors (@knops)
description:
  - For this collection's playbooks only. It may change in any release.
  - Gives the pattern in C(migrate_hosts), or V(localhost). It refuses a pattern that matches nothing, and warns of an
    inventory that goes unused.
options:
  _terms:
    description: The pattern, which may be empty.
    type: list
    elements: raw
    required: true
"""

EXAMPLES = r"""
- name: Run for each target
  hosts: "{{ lookup('knops.knative._hosts', migrate_hosts | default('')) }}"
  tasks: []
"""

RETURN = r"""
_raw:
  description: The pattern.
  type: list
  elements: str
"""

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display

from ..plugin_utils._inventory import as_pattern, matching, unused_warning


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: dict[str, Any], **_options: Any) -> list[str]:
        pattern, groups = as_pattern(terms[0]), variables.get("groups") or {}
        if pattern is None:
            if warning := unused_warning(groups):
                Display().warning(warning)
            return ["localhost"]
        # Ansible would skip the play and succeed. A group may be empty, as it is in some slices of an AWX job.
        if groups and pattern not in groups and not matching(pattern, groups, self._loader):
            raise AnsibleError(
                f"migrate_hosts is {pattern}, which matches no host. Give the inventory with -i, and name one of its "
                "groups or hosts. Nothing was done."
            )
        return [pattern]
