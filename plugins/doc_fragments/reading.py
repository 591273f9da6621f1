# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  all_namespaces:
    description: Read Services from every namespace of the cluster.
    type: bool
    default: false
  revisions:
    description:
      - Which Revisions to read from the cluster.
      - V(routed) takes those with traffic or a tag, the latest created and the latest ready.
    type: str
    choices: [routed, all]
    default: routed
  include:
    description:
      - What to read from the cluster besides the Services. Only what they use, or what points at them, is taken.
      - A warning names what was left behind.
    type: list
    elements: str
    choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings, eventing, all]
    default: [configmaps, serviceaccounts]
"""
