# SPDX-License-Identifier: GPL-3.0-or-later
"""Answer for the forwarders' pods in a cluster that runs none, on the link to it. The cluster judges the rights."""

import json
import re
from collections import Counter

import yaml

from tests.support.playbook import ROOT


class Forwarders:
    """Between two readings of its counts, a forwarder answers the requests in .callers, by status."""

    def __init__(self, link):
        self.callers, self.probe_status, self._counts = {200: 10}, 200, Counter()
        link.instead = self._answer

    def _answer(self, request):
        if request.status == 403:
            return None
        if request.path.endswith("/pods") and "-forwarder-" in request.query.get("labelSelector", ""):
            pod = {
                "metadata": {"name": "pod", "uid": "1"},
                "status": {"conditions": [{"type": "Ready", "status": "True"}]},
            }
            return 200, {"Content-Type": "application/json"}, json.dumps({"items": [pod]}).encode()
        if request.path.endswith("/proxy/metrics"):
            self._counts.update(self.callers)
            line = 'caddy_http_request_duration_seconds_count{{code="{}",server="forward"}} {}\n'
            return 200, {}, "".join(line.format(*count) for count in self._counts.items()).encode()
        return (self.probe_status, {}, b"") if re.search(r"-forwarder-.*/proxy/", request.path) else None


def shipped(*roles):
    """The rules of these roles in rbac/."""
    documents = [document for path in ROOT.glob("rbac/*.yaml") for document in yaml.safe_load_all(path.read_text())]
    found = {d["metadata"]["name"]: d["rules"] for d in documents if d["kind"] == "Role"}
    return [rule for role in roles for rule in found[role]]
