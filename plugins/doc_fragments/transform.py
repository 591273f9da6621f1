# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  namespace_map:
    description: Old namespace to new. The key V(*) matches every namespace, and objects that name none.
    type: dict
  name_map:
    description: Old Service name to new. Revision names, traffic and references follow.
    type: dict
  image_map:
    description: Old image prefix to new. The longest match on a path boundary wins, and digests stay.
    type: dict
  domain_map:
    description: Old domain suffix to new, for DomainMappings.
    type: dict
  patches:
    description:
      - Changes to the Services. Each has C(merge), a merge patch, or C(json_patch), a list of operations, and may have
        C(when), a JMESPath expression that chooses the Services.
      - A change under C(spec.template) is made to every Revision too.
    type: list
    elements: dict
"""
