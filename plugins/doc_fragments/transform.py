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
  rewrite_references:
    description:
      - Whether the maps apply to the addresses in env values, arguments and ConfigMaps.
      - Unset, the address of a Service, a Broker or a DomainMapping that is copied in this run follows them.
      - With V(true), so does every host with C(.svc), every domain, and every image that names its registry. With
        V(false) nothing does. A warning names what is out of date.
    type: bool
  traffic:
    description:
      - With V(source), each Service keeps its Revisions, its split and its tags.
      - With V(latest), it has only its latest Ready Revision, which gets all traffic and no tag.
    type: str
    choices: [source, latest]
    default: source
  patches:
    description:
      - Changes to the Services. Each has C(merge), a merge patch, or C(json_patch), a list of operations, and may have
        C(when), a JMESPath expression that chooses the Services.
      - A change under C(spec.template) is made to every Revision too.
    type: list
    elements: dict
"""
