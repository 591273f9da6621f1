# SPDX-License-Identifier: GPL-3.0-or-later
"""The demo's application: five Services and what they need."""

import base64
import json
from dataclasses import dataclass

from tests.cluster.api import VERSIONS
from tests.cluster.registry import Registry
from tests.support.knative import LATEST, VISIBILITY, side_by_side, to

CARD_KEY = "card-key-7f3a9c51e2"
PULL_PASSWORD = "pull-password-b48d06"
DOMAINS = {"old.example": "new.example"}
# Each Service's number of deploys, and its traffic.
SERVICES = {
    "storefront": (3, [to("storefront-00002", 90, "stable"), to(LATEST, 10, "canary")]),
    "cart": (3, [to("cart-00001", 50), to("cart-00002", 50)]),
    "checkout": (2, [to(LATEST, 100), to("checkout-00001", 0, "previous")]),
    "stock": (2, None),
    "mailer": (1, None),
}
CALLS = {"storefront": ["cart", "checkout"], "cart": ["stock"], "checkout": ["stock"]}


def encode(text):
    return base64.b64encode(text.encode()).decode()


def secret_forms():
    """Each secret as it is, and in base64 at every offset that it could have in a longer value."""
    forms = []
    for value in (CARD_KEY, PULL_PASSWORD):
        forms += [value, *(encode("x" * offset + value)[4:-4] for offset in range(3))]
    return forms


def thing(kind, name, **fields):
    return {"apiVersion": VERSIONS.get(kind, "v1"), "kind": kind, "metadata": {"name": name}, **fields}


def reference(service):
    return {"apiVersion": VERSIONS["Service"], "kind": "Service", "name": service}


@dataclass
class Shop:
    namespace: str
    # Without a registry, the images are under names that Knative does not look up.
    registry: Registry | None = None
    eventing: bool = True

    @property
    def registries(self):
        return (self.registry.image("old"), self.registry.image("new")) if self.registry else ("dev.local", "ko.local")

    @property
    def domains(self):
        return [f"{self.namespace}.{suffix}" for pair in DOMAINS.items() for suffix in pair]

    def open(self, cluster):
        cluster.ensure_namespace(self.namespace)
        logins = {name.split("/")[0]: {"username": "shop", "password": PULL_PASSWORD} for name in self.registries}
        pull = {".dockerconfigjson": json.dumps({"auths": logins})}
        for each in (
            thing("ConfigMap", "settings", data={"CURRENCY": "EUR", "GREETING": "Hello, {{ name }}"}),
            thing("Secret", "payments", stringData={"CARD_KEY": CARD_KEY}),
            thing("Secret", "registry", type="kubernetes.io/dockerconfigjson", stringData=pull),
            thing("ServiceAccount", "shop", imagePullSecrets=[{"name": "registry"}]),
        ):
            cluster.create(each, self.namespace)
        # No word of include takes this one, so it is named as left behind.
        budget = {"minAvailable": 1, "selector": {"matchLabels": {"serving.knative.dev/service": "cart"}}}
        cluster.create(thing("PodDisruptionBudget", "cart", apiVersion="policy/v1", spec=budget), self.namespace)
        side_by_side(lambda name: self._deploy(cluster, name), SERVICES)
        cluster.create(thing("ClusterDomainClaim", self.domains[0], spec={"namespace": self.namespace}))
        cluster.create(thing("DomainMapping", self.domains[0], spec={"ref": reference("storefront")}), self.namespace)
        if self.eventing:
            cluster.create(thing("Broker", "orders", spec={}), self.namespace)
            wiring = {"broker": "orders", "subscriber": {"ref": reference("mailer") | {"namespace": self.namespace}}}
            cluster.create(thing("Trigger", "order-placed", spec=wiring), self.namespace)
            nightly = {"schedule": "0 3 * * *", "sink": {"ref": reference("mailer")}}
            cluster.create(thing("PingSource", "newsletter", spec=nightly), self.namespace)

    def _deploy(self, cluster, name):
        deploys, traffic = SERVICES[name]
        uses = [{"configMapRef": {"name": "settings"}}]
        if name == "checkout":
            uses.append({"secretRef": {"name": "payments"}})
        addresses = [
            {"name": f"{callee.upper()}_URL", "value": f"http://{callee}.{self.namespace}.svc.cluster.local"}
            for callee in CALLS.get(name, [])
        ]
        for version in range(1, deploys + 1):
            for project in ("old", "new") if self.registry else ():
                self.registry.push(f"{project}/{name}:{version}", f"{name} {version}")
            cluster.deploy(
                self.namespace,
                name,
                f"{self.registries[0]}/{name}:{version}",
                container={"envFrom": uses} | ({"env": addresses} if addresses else {}),
                pod={"serviceAccountName": "shop"},
                metadata={"labels": {VISIBILITY: "cluster-local"}} if name == "stock" else None,
            )
        if traffic:
            cluster.set_traffic(self.namespace, name, *traffic)
