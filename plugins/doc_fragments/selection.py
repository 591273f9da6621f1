# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  namespaces:
    description:
      - Namespaces to take Services from, by their names at the source.
      - For a cluster the default is the context's namespace; for a file, every namespace in it.
    type: list
    elements: str
  names:
    description: Names or globs of the Services to take. A plain name that matches nothing is an error.
    type: list
    elements: str
  exclude:
    description: Names or globs of Services to leave out.
    type: list
    elements: str
  label_selectors:
    description: Label selectors that a Service must all match, such as V(tier=web) or V(!legacy).
    type: list
    elements: str
  query:
    description:
      - A JMESPath expression over the Service. It is selected where the result is true.
      - In a cluster the expression also sees C(status); a backup holds none.
    type: str
"""
