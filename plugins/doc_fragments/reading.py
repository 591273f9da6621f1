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
      - V(routed) takes those with traffic or a tag, the latest created, the latest ready, and those that are
        annotated C(serving.knative.dev/no-gc).
    type: str
    choices: [routed, all]
    default: routed
"""
