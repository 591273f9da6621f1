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
    description:
      - Names or globs of the Services to take. A name that is no glob and matches nothing is an error.
      - V(api) matches in every selected namespace, and V(pay/api) in that one only.
      - Without O(namespaces), a cluster is read in the namespaces that these names give.
    type: list
    elements: str
  exclude:
    description: Names or globs of Services to leave out, each with or without C(NAMESPACE/) in front.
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
  with_dependencies:
    description:
      - Also take the Services that the selected ones call, in any namespace, unless O(exclude) names them.
      - A call is a Service's host in an env value, an argument or a ConfigMap.
    type: bool
    default: false
  include:
    description:
      - What to take besides the Services. Only what they use, or what points at them, is taken.
      - Where it is not set, a cluster gives V(configmaps) and V(serviceaccounts), and a file gives all that it holds.
      - A warning names what was left behind.
    type: list
    elements: str
    choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings, eventing, all]
  include_kinds:
    description:
      - Further kinds to take, such as V(NetworkPolicy), V(Deployment) or V(ExternalSecret.external-secrets.io).
        V(Service) is Kubernetes' own Service.
      - Each object of these kinds in the selected namespaces is taken, unless a controller owns it.
      - What such an object uses comes along as far as O(include) allows.
    type: list
    elements: str
"""
