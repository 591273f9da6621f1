"""A test's hands on a cluster: deploy, split traffic, and read the four objects that make up a Service."""

import secrets
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from tests.cluster.api import SERVING, Api, until

KNATIVE = "serving.knative.dev/"
VISIBILITY = "networking.knative.dev/visibility"
LATEST = None
# Not a legal label value, so no Revision can be made from a template that has it.
UNUSABLE = "tests/unusable"


def to(revision, percent, tag=None):
    """A traffic target. The revision is a name, or LATEST."""
    where = {"revisionName": revision} if revision else {"latestRevision": True}
    return where | {"percent": percent} | ({"tag": tag} if tag else {})


def template(image, revision=None, *, container=None, pod=None, labels=None, annotations=None):
    metadata = {"name": revision, "labels": labels, "annotations": annotations}
    spec = {"containers": [{"image": image, **(container or {})}], **(pod or {})}
    return {"metadata": {key: value for key, value in metadata.items() if value}, "spec": spec}


def manifest(kind, name, spec, **metadata):
    return {"apiVersion": SERVING, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def condition(obj, kind="Ready"):
    """The condition, or {} while the controller has not seen this generation."""
    status = obj.get("status", {})
    if status.get("observedGeneration") != obj["metadata"]["generation"]:
        return {}
    return next((c for c in status.get("conditions", []) if c["type"] == kind), {})


def ready(obj, kind="Ready"):
    return condition(obj, kind).get("status") == "True"


def split(route):
    """What a Route or Service serves, as sorted (revision, percent, tag), with "" for no tag."""
    shares = {}
    for target in route.get("status", {}).get("traffic", []):
        key = target["revisionName"], target.get("tag", "")
        shares[key] = shares.get(key, 0) + target["percent"]
    return sorted((revision, percent, tag) for (revision, tag), percent in shares.items())


def urls(route):
    """{tag: URL}, with "" for the untagged address."""
    status = route.get("status", {})
    tagged = {target["tag"]: target["url"] for target in status.get("traffic", []) if "url" in target}
    return tagged | ({"": status["url"]} if "url" in status else {})


def image_of(revision):
    return revision["spec"]["containers"][0]["image"]


def side_by_side(function, items, workers=16):
    """[function(item) for item in items], in threads, as each call mostly waits."""
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(function, items))


@dataclass
class Snapshot:
    """A Service and what it is made of. What the cluster lacks is None."""

    service: dict
    configuration: dict
    route: dict
    revisions: dict

    @property
    def split(self):
        return split(self.route or {})

    @property
    def routed(self):
        """The Revisions that a backup holds by default."""
        status = self.configuration["status"]
        latest = {status["latestCreatedRevisionName"], status.get("latestReadyRevisionName")} - {None}
        return latest | {revision for revision, _, _ in self.split}


class Cluster(Api):
    def ensure_namespace(self, name, labels=None):
        self.ensure({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels or {}}})
        self.wait("ServiceAccount", name, "default")

    def apply_template(self, namespace, name, new_template, traffic=None, metadata=None):
        """Create the Service or replace its template, without waiting. `metadata` counts on creation only."""
        spec = {"template": new_template} | ({"traffic": traffic} if traffic else {})
        if not self.get("Service", namespace, name):
            return self.create(manifest("Service", name, spec, **(metadata or {})), namespace)
        changes = [{"op": "add", "path": f"/spec/{field}", "value": value} for field, value in spec.items()]
        return self.patch("Service", namespace, name, changes)

    def deploy(self, namespace, name, image, revision=None, *, traffic=None, metadata=None, **details):
        """Deploy template(image, revision, **details), wait until that has settled, and return the Revision's name."""
        self.apply_template(namespace, name, template(image, revision, **details), traffic, metadata)
        return self.settle(namespace, name)["status"]["latestCreatedRevisionName"]

    def set_traffic(self, namespace, name, *targets):
        self.patch("Service", namespace, name, {"spec": {"traffic": list(targets)}})
        return self.settle(namespace, name)

    def settle(self, namespace, name, timeout=120):
        """The Service, once it is Ready or has failed, and its Route has caught up."""

        def settled(service):
            if condition(service).get("reason") == "NewObservedGenFailure":
                # The other conditions are still those of the deploy before.
                return False
            if ready(service) and not has_its_route(service):
                return False
            parts = [condition(service, part) for part in ("ConfigurationsReady", "RoutesReady")]
            return all(map(is_decided, parts)) and (
                ready(service, "RoutesReady") or not ready(service, "ConfigurationsReady") or failed_for_good(service)
            )

        def has_its_route(service):
            # Where Knative could not write the Route, as in a conflict, the Service is Ready with the old one.
            route = self.get("Route", namespace, name)
            return bool(route) and ready(route) and targets(route) == targets(service)

        def targets(obj):
            return [(t.get("revisionName"), t.get("percent") or 0, t.get("tag")) for t in obj["spec"]["traffic"]]

        def is_decided(part):
            # Knative tries again, as when a deleted Revision of the same name still has its Deployment.
            is_in_the_way = part.get("reason") == "NotOwned" or "that we do not own" in part.get("message", "")
            return part.get("status") in ("True", "False") and not is_in_the_way

        def failed_for_good(service):
            # A Route reports a missing Revision for a moment when one update both makes it and names it.
            named = {target.get("revisionName") for target in service["spec"]["traffic"]} - {None}
            missing = condition(service, "RoutesReady").get("reason") == "RevisionMissing"
            return not missing or not all(ready(self.get("Revision", namespace, n) or service) for n in named)

        return self.wait("Service", namespace, name, settled, timeout)

    def skip_generations(self, namespace, name, next_generation):
        """Make the next deploy take this generation, as if the Revisions between had been collected."""

        def step(kind, mark):
            change = {"spec": {"template": {"metadata": {"name": None, "labels": {UNUSABLE: f"!{mark}"}}}}}
            return self.patch(kind, namespace, name, change)

        def step_service(mark):
            wanted = step("Service", mark)["spec"]["template"]
            found = self.wait("Configuration", namespace, name, lambda c: c["spec"]["template"] == wanted)
            return found["metadata"]["generation"]

        generation = step_service("first")
        # The quick way, but the Service undoes such a change at a time of its own, which counts too.
        while generation < next_generation - 6:
            generation = step("Configuration", generation)["metadata"]["generation"]
        while generation < next_generation - 1:
            generation = step_service(f"service {generation}")

    def make_private(self, namespace, name, tag):
        """Make one tag cluster-local, by the label on its core Service."""
        self.patch("v1/Service", namespace, f"{tag}-{name}", {"metadata": {"labels": {VISIBILITY: "cluster-local"}}})
        self.wait("Service", namespace, name, lambda s: ready(s) and urls(s)[tag].endswith(".svc.cluster.local"))

    @contextmanager
    def no_node_for(self, namespace, revision):
        """Keep a Revision at Ready=False, Unschedulable. Give it a slow image, to get here before it is Ready."""
        uid = self.wait("Revision", namespace, revision)["metadata"]["uid"]
        pod = {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": revision, "labels": {KNATIVE + "revisionUID": uid}},
            "spec": {"schedulerName": "nobody", "containers": [{"name": "app", "image": "dev.local/app"}]},
        }
        waiting = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no node fits"}

        def nudge():
            # Knative reads pods only when something else makes it look at the Revision.
            mark = {"metadata": {"annotations": {"tests/nudge": secrets.token_hex(4)}}}
            self.patch("Revision", namespace, revision, mark)
            return self.patch("Revision", namespace, revision, {"metadata": {"annotations": {"tests/nudge": None}}})

        self.create(pod, namespace)
        self.patch("Pod", namespace, f"{revision}/status", {"status": {"conditions": [waiting]}})
        until(lambda: condition(nudge()).get("reason") == "Unschedulable", f"{revision} to be Unschedulable")
        try:
            yield
        finally:
            self.delete("Pod", namespace, revision)
            nudge()

    @contextmanager
    def uncollected_deployment(self, namespace, revision):
        """Keep the Deployment of a deleted Revision, as a garbage collector that is behind does."""
        name, uid = f"{revision}-deployment", str(uuid.uuid4())
        labels = {KNATIVE + "revision": revision, KNATIVE + "revisionUID": uid}
        owner = {"apiVersion": SERVING, "kind": "Revision", "name": revision, "uid": uid, "controller": True}
        pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "dev.local/app"}]}}
        deployment = {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": name, "labels": labels, "ownerReferences": [owner], "finalizers": ["tests/behind"]},
            "spec": {"replicas": 0, "selector": {"matchLabels": labels}, "template": pod},
        }
        self.wait_gone("Deployment", namespace, name)
        self.create(deployment, namespace)
        self.delete("Deployment", namespace, name)
        try:
            yield
        finally:
            self.patch("Deployment", namespace, name, {"metadata": {"finalizers": None}})

    def snapshot(self, namespace, name):
        revisions = self.list("Revision", namespace, f"{KNATIVE}configuration={name}")
        parts = (self.get(kind, namespace, name) for kind in ("Service", "Configuration", "Route"))
        return Snapshot(*parts, {revision["metadata"]["name"]: revision for revision in revisions})

    def snapshots(self, namespace):
        """{name: Snapshot} for every Service in the namespace, from four lists."""
        services, configurations, routes, revisions = (
            {obj["metadata"]["name"]: obj for obj in self.list(kind, namespace)}
            for kind in ("Service", "Configuration", "Route", "Revision")
        )
        found = {name: Snapshot(obj, configurations.get(name), routes.get(name), {}) for name, obj in services.items()}
        for name, revision in revisions.items():
            if (owner := revision["metadata"].get("labels", {}).get(KNATIVE + "configuration")) in found:
                found[owner].revisions[name] = revision
        return found
