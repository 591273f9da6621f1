# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

import yaml


def _as_suboptions(name: str, description: str, documentation: str) -> str:
    options = yaml.safe_load(documentation)["options"]
    nested = {each: {**spec, "description": f"As O({each}), for the {name}."} for each, spec in options.items()}
    return yaml.safe_dump({"options": {name: {"description": description, "type": "dict", "suboptions": nested}}})


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  kubeconfig:
    description:
      - Path of a kubeconfig file, or its content as a dictionary.
      - The variables C(K8S_AUTH_*) and E(KUBECONFIG), C(~/.kube/config) and in-cluster credentials count only when the
        task gives neither O(kubeconfig) nor O(host), so that a stray variable cannot send both sides of a migration
        to one cluster.
      - When the token of an C(oidc) auth-provider is refreshed, the new tokens are saved in the file, as kubectl does.
        That happens in check mode too.
    type: raw
  context:
    description: The kubeconfig's context to use, instead of its current one.
    type: str
  host:
    description:
      - URL of the API server. Without a scheme it means C(https://) wherever there are credentials.
      - Credentials are sent to an C(http://) host unencrypted, with a warning. A kubeconfig's own C(http://) server
        gets none.
    type: str
  api_key:
    description: Bearer token to authenticate with.
    type: str
  ca_cert:
    description: Path of the certificate of the authority that signed the API server's.
    type: path
  client_cert:
    description: Path of a certificate to authenticate with.
    type: path
  client_key:
    description: Path of the key of O(client_cert).
    type: path
  validate_certs:
    description: Whether to check the API server's certificate. It is checked unless the kubeconfig says otherwise.
    type: bool
  proxy:
    description:
      - URL of a proxy, which starts with C(http://), C(https://) or C(socks5://). The last needs the Python package
        PySocks.
      - Without it the kubeconfig's C(proxy-url) counts, and then E(HTTPS_PROXY), which loopback addresses bypass.
    type: str
  no_proxy:
    description:
      - Hosts, domains and CIDR ranges to reach without the proxy, between commas. V(.example.com) also covers
        C(example.com).
      - Without it E(NO_PROXY) counts, except against a kubeconfig's C(proxy-url).
    type: str
  impersonate_user:
    description: User to act as.
    type: str
  impersonate_groups:
    description: Groups to act as.
    type: list
    elements: str
requirements:
  - kubernetes >= 35
  - PyYAML >= 6
  - jmespath >= 1
  - PySocks >= 1.7, for SOCKS proxies
"""
    # For a module with a second cluster: knops.knative.connection.source or knops.knative.connection.target.
    # Annotated, because the yamllint of ansible-test takes each plain assignment here for a literal.
    SOURCE: str = _as_suboptions("source", "A cluster to read instead of a file. It is only read.", DOCUMENTATION)
    TARGET: str = _as_suboptions("target", "The cluster that the Services move to. It is only read.", DOCUMENTATION)
