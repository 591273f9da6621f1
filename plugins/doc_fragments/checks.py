# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  checks:
    description:
      - Requests that each Revision with a share of the traffic or a tag must answer. An import sends them before
        traffic moves, and moves none if one fails.
      - Each may have C(path) (V(/)), C(method) (V(GET)), C(headers), C(body), C(status) (a number or a list, by default
        any 2xx), C(contains) (text in the answer) and C(when), a JMESPath expression that chooses the Services.
      - They go to a pod by a port-forward, or else through the API server's proxy, which cannot pass the header
        C(Authorization) on. No redirect is followed, and no body or header value is shown. Check mode sends none.
      - An answer may take 30 seconds, and C(contains) looks at its first MiB. A check that may be repeated is sent
        again for 15 seconds after no answer or a 502, 503 or 504.
      - A Revision without a pod is woken where the rights allow it. Otherwise it is named as not checked, and gets no
        more traffic than it has, unless an import has C(start_pods) off.
    type: list
    elements: dict
    version_added: 1.1.0
  ingress:
    description:
      - The C(host:port) of the cluster's ingress. O(checks) are then also sent there, under each Service's own host
        name, once its traffic is in place. DNS may still point elsewhere. Tags and DomainMappings are not asked.
      - No HTTP proxy is used. Name an authority of your own in E(SSL_CERT_FILE).
      - Port 80 is plain HTTP, port 443 is TLS, and any other follows the Service's URL, unless the value starts with
        C(http://) or C(https://).
    type: str
    version_added: 1.1.0
"""
