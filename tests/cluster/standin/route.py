"""A Route's split, its addresses, and the core Service that it keeps for each tag."""

from collections import defaultdict

import yaml

from tests.cluster.standin import rollout, traffic
from tests.cluster.standin.cache import Refused
from tests.cluster.standin.controller import Controller, Retry
from tests.cluster.standin.objects import (
    ROUTE,
    VISIBILITY,
    annotations,
    child_metadata,
    controls,
    key_of,
    labels,
    name_of,
    without,
)

LOCAL = "svc.cluster.local"


class RouteController(Controller):
    kind = "Route"
    parts = ("AllTrafficAssigned", "CertificateProvisioned", "IngressReady")
    children = ("CoreService",)
    tracked = ("Configuration", "Revision")

    def __init__(self, cache):
        super().__init__(cache)
        self._rollouts = defaultdict(rollout.Rollout)
        self._ingresses = {}
        cache.listeners["ConfigMap"].append(self._wake_namespace)

    def _wake_namespace(self, config_map):
        for route in self.cache.list("Route", name_of(config_map).removeprefix("config-domain.")):
            self.wake(key_of(route))

    async def reconcile(self, route, conditions):
        status, uid = route["status"], route["metadata"]["uid"]
        if status.get("observedGeneration") != route["metadata"]["generation"]:
            conditions.mark("IngressReady", "Unknown", "IngressNotConfigured")
        status["url"] = self._url(route, None)
        try:
            targets = traffic.resolve(route, lambda kind, name: self.track(route, kind, name))
        except traffic.BadTarget as problem:
            # status.traffic stays, as the ingress does.
            conditions.mark("AllTrafficAssigned", problem.status, problem.reason, str(problem))
            return
        hosts = {_host(route, None), *(_host(route, target.get("tag")) for target in targets)}
        if max(map(len, hosts)) > 63:
            conditions.mark("AllTrafficAssigned", "False", "ErrorConfig", "A tag makes a host name too long.")
            return

        served = self._rollouts[uid].step(targets, rollout.duration_of(route, self.cache.settings("config-network")))
        status["traffic"] = [
            without(t, "configurationName") | ({"url": self._url(route, t["tag"])} if t.get("tag") else {})
            for t in served
        ]
        status["address"] = {"url": f"http://{name_of(route)}.{route['metadata']['namespace']}.{LOCAL}"}
        conditions.mark("AllTrafficAssigned", "True")
        await self._keep_core_services(route, hosts, conditions)
        conditions.mark("CertificateProvisioned", "True", "TLSNotEnabled")

        ingress = status["url"], status["traffic"]
        if served != targets:
            conditions.mark("IngressReady", "Unknown", "RolloutInProgress", "Traffic is moving by steps.")
            self.wake_after(key_of(route), 1)
        elif self._ingresses.get(uid) != ingress:
            # The status shows a split one pass before the ingress has it.
            self._ingresses[uid] = ingress
            conditions.mark("IngressReady", "Unknown", "IngressNotConfigured")
            self.wake(key_of(route))
        else:
            conditions.mark("IngressReady", "True")

    def _url(self, route, tag):
        namespace, host = route["metadata"]["namespace"], _host(route, tag)
        core = self.cache.get("CoreService", namespace, host) or {}
        private = labels(route).get(VISIBILITY) == "cluster-local" or (
            labels(core).get(ROUTE) == name_of(route) and labels(core).get(VISIBILITY)
        )
        domain = LOCAL if private else _domain(self.cache.settings("config-domain", namespace), labels(route))
        return f"http://{host}.{namespace}.{domain}"

    async def _keep_core_services(self, route, hosts, conditions):
        namespace = route["metadata"]["namespace"]
        for host in sorted(hosts):
            wanted = _core_service(route, host)
            found = self.cache.get("CoreService", namespace, host) or await self._create(wanted)
            if not found or not controls(route, found):
                conditions.mark("IngressReady", "False", "NotOwned", f"Core Service {host} is not this Route's.")
                raise Retry(f"core Service {host} is not its own")
            # Nothing is taken away, so a label that somebody added stays.
            merged = {
                "labels": labels(found) | labels(wanted),
                "annotations": annotations(found) | annotations(wanted),
            }
            if merged != {"labels": labels(found), "annotations": annotations(found)}:
                await self.cache.update("CoreService", found | {"metadata": found["metadata"] | merged})
        for found in self.cache.list("CoreService", namespace):
            if labels(found)[ROUTE] == name_of(route) and name_of(found) not in hosts:
                await self.cache.delete("CoreService", found)

    async def _create(self, core_service):
        """The new core Service, or None if the name is taken by one that the cache does not follow."""
        try:
            return await self.cache.create("CoreService", core_service)
        except Refused as error:
            if error.status != 409:
                raise
            return None


def _domain(domains, route_labels):
    """That of the longest selector that matches."""
    selectors = {
        name: (yaml.safe_load(text) or {}).get("selector", {}) if text else {} for name, text in domains.items()
    }
    matching = [name for name in sorted(selectors) if selectors[name].items() <= route_labels.items()]
    return max(matching, key=lambda name: len(selectors[name]), default=LOCAL)


def _host(route, tag):
    return f"{tag}-{name_of(route)}" if tag else name_of(route)


def _core_service(route, host):
    inherited = without(labels(route), VISIBILITY) | {ROUTE: name_of(route)}
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": child_metadata(route, host, inherited, annotations(route)),
        "spec": {"type": "ExternalName", "externalName": f"gateway.knative-serving.{LOCAL}"},
    }
