"""Answer for the pods of a cluster that runs none, on the link to it. The cluster itself still judges the rights."""

import json
import re
from dataclasses import dataclass

BODY = "the application's private answer"
_PROXIED = re.compile(r"/api/v1/namespaces/([^/]+)/services/([^/:]+):80/proxy(/.*)")


@dataclass
class Asked:
    revision: str
    method: str
    path: str
    headers: dict
    through_activator: bool


def refusal(code, message):
    body = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "message": message}
    return code, {"Content-Type": "application/json"}, json.dumps(body).encode()


class Pods:
    """Each Revision answers with BODY and status 200, or with the status in its variable STATUS.

    asleep:  the names of Revisions that have no pod until the activator is asked for them.
    replies: for a Revision's name, the (status, headers, body) with which it answers first, in turn.
    """

    def __init__(self, link, cluster):
        self.asked, self.asleep, self.replies = [], set(), {}
        self._cluster = cluster
        link.instead = self._answer

    @property
    def revisions(self):
        return sorted({asked.revision for asked in self.asked})

    def _answer(self, request):
        if not (found := _PROXIED.fullmatch(request.path)) or request.status == 403:
            return None
        namespace, service, path = found.groups()
        name, wakes = service.removesuffix("-private"), (namespace, service) == ("knative-serving", "activator-service")
        if wakes:
            namespace, name = (request.headers[f"knative-serving-{part}"] for part in ("namespace", "revision"))
            self.asleep.discard(name)
        if name in self.asleep:
            return refusal(503, f'no endpoints available for service "{service}"')
        self.asked.append(Asked(name, request.method, path, request.headers, wakes))
        if self.replies.get(name):
            return self.replies[name].pop(0)
        env = self._cluster.get("Revision", namespace, name)["spec"]["containers"][0].get("env", [])
        return int(next((entry["value"] for entry in env if entry["name"] == "STATUS"), 200)), {}, BODY.encode()
