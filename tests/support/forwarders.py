# SPDX-License-Identifier: GPL-3.0-or-later
"""Answer for the forwarders' pods in a cluster that runs none, on the link to it. The cluster judges the rights."""

import json
import re
from collections import Counter, defaultdict

import yaml
from ansible_collections.knops.knative.plugins.module_utils._backup import shifted
from ansible_collections.knops.knative.plugins.module_utils._cutover.shift import caddy

from tests.support.playbook import ROOT

REVISION = "serving.knative.dev/revision"
# The name by which all callers come.
HOST = "shop.example"


class Forwarders:
    """Between two readings of its counts, a forwarder gets the requests in .callers and .own_callers, by status.

    The first are the target's, and the second the source's. .asked has the status for each wish of a request of ours.
    """

    def __init__(self, link):
        self.callers, self.own_callers, self.by_https, self.keeps_headers = {200: 10}, {200: 10}, 0, True
        self.asked, self._counts = defaultdict(lambda: 200), defaultdict(Counter)
        self._cluster, link.instead = link.upstream, self._answer

    def _forwarders(self, request, selector):
        return [obj["metadata"]["name"] for obj in self._cluster.list("Revision", request.path.split("/")[4], selector)]

    def _answer(self, request):
        if request.status == 403:
            return None
        selector = request.query.get("labelSelector", "")
        if request.path.endswith("/pods") and re.search(r"/forwarder|Generation=0", selector):
            pods = [pod(name, request.path.split("/")[4]) for name in self._forwarders(request, selector)]
            return 200, {"Content-Type": "application/json"}, json.dumps({"items": pods}).encode()
        if not (found := re.search(r"([^/]*-forwarder-(?:\d+-)?[0-9a-f]{8})[^/]*/proxy/", request.path)):
            return None
        counts = self._counts[found[1]]
        if request.path.endswith("/proxy/metrics"):
            own = self.own_callers if shifted.weight_of(found[1]) in range(100) else {}
            for name, more in (("callers-target", self.callers), ("callers-source", own)):
                counts.update({(name, status): count for status, count in more.items()})
            counts["withheld-source", 200] += self.by_https
            return 200, {}, metrics(counts).encode()
        wish = request.headers["knops-ask"].split()[1]
        if wish == caddy.HEADERS:
            proof = [request.headers[name.lower()] for name in caddy.PROOF if self.keeps_headers or "_" not in name]
            return 200, {}, " ".join(proof).encode()
        counts[wish.replace("way-to", "probes") if "way" in wish else f"asked-{wish}", self.asked[wish]] += 1
        return self.asked[wish], {}, b""


def metrics(counts):
    """As much of Caddy's as it takes. test_caddy.py reads the real ones."""
    lines = []
    for (name, status), count in counts.items():
        spans = [("vars", name), ("vars", f"{name}-body"), *([("map", HOST)] if name.startswith("callers") else [])]
        for handler, host in spans:
            labels = f'code="{status}",handler="{handler}",host="{host}",method="GET",server="forward"'
            lines.append(f"caddy_http_request_duration_seconds_count{{{labels}}} {count}\n")
            lines.append(f'caddy_http_response_duration_seconds_bucket{{{labels},le="+Inf"}} {count}\n')
    return "".join(lines)


def pod(revision, namespace):
    ready = {"type": "Ready", "status": "True", "lastTransitionTime": "2026-03-17T02:00:00Z"}
    labels = {REVISION: revision, "knops.knative/forwarder": revision.partition("-knops-")[0]}
    meta = {"name": f"{revision}-pod", "namespace": namespace, "uid": revision, "labels": labels}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": meta, "status": {"conditions": [ready]}}


def shipped(*roles):
    """The rules of these roles in rbac/."""
    documents = [document for path in ROOT.glob("rbac/*.yaml") for document in yaml.safe_load_all(path.read_text())]
    found = {d["metadata"]["name"]: d["rules"] for d in documents if d["kind"] == "Role"}
    return [rule for role in roles for rule in found[role]]
