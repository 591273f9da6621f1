"""The Services that are moved, and ways to wait for many at once without loading the cluster."""

import json
import time
from dataclasses import dataclass

from tests.cluster.api import path_of, until
from tests.support.knative import ready, side_by_side, template, to

PREFIX = "knops-bench"
NAMESPACES = 4
PATIENCE = 1800


@dataclass(frozen=True)
class Member:
    namespace: str
    name: str
    deploys: int = 1
    # The numbers of the older Revisions that share its traffic. With none, the latest has it all.
    routed: tuple = ()

    @property
    def revisions(self):
        """How many a backup holds."""
        return len(self.routed) + 1


def members(size, prefix=PREFIX):
    """Every fourth has a split, so any first part of the fleet is like the whole."""
    return [
        Member(f"{prefix}-{size}-{n // 4 % NAMESPACES}", f"svc-{n:04d}", 3, () if n % 4 else (1, 2))
        for n in range(size)
    ]


def lean(size, name, rolled_back=True):
    """A fleet in one namespace with no more deploys than it takes, since each starts a pod."""
    namespace = f"{PREFIX}-{name}-{size}"
    return [
        Member(namespace, f"svc-{n:04d}", 2, (1,)) if rolled_back and n % 4 == 0 else Member(namespace, f"svc-{n:04d}")
        for n in range(size)
    ]


def version(image, number, annotations=None):
    return template(image, container={"env": [{"name": "VERSION", "value": str(number)}]}, annotations=annotations)


def namespaces(fleet):
    return sorted({member.namespace for member in fleet})


def fill(source, fleet, image):
    """Deploy the fleet, unless an earlier run has left it there."""
    found = snapshots(source, fleet)
    is_whole = all(m in found and ready(found[m].service) and len(found[m].revisions) == m.deploys for m in fleet)
    # A run that does not keep its fleet ends before the namespaces do.
    if is_whole and all(_is_active(source, namespace) for namespace in namespaces(fleet)):
        return
    clear(source, fleet)
    for namespace in namespaces(fleet):
        source.ensure_namespace(namespace)
    for number in range(1, max(member.deploys for member in fleet) + 1):

        def deploy(member, number=number):
            older = [to(f"{member.name}-{each:05d}", 100 // len(member.routed)) for each in member.routed]
            traffic = older if number == member.deploys else None
            source.apply_template(member.namespace, member.name, version(image, number), traffic)

        due = [member for member in fleet if member.deploys >= number]
        side_by_side(deploy, due)
        wait_ready(source, "Service", due)


def _is_active(cluster, namespace):
    found = cluster.get("Namespace", None, namespace)
    return bool(found) and found["status"]["phase"] == "Active"


def snapshots(cluster, fleet):
    """{member: Snapshot} for those that the cluster has."""
    found = {namespace: cluster.snapshots(namespace) for namespace in namespaces(fleet)}
    return {m: found[m.namespace][m.name] for m in fleet if m.name in found[m.namespace]}


def wait_ready(cluster, kind, fleet):
    """Return as soon as the object of each member's name has been Ready."""
    deadline = time.monotonic() + PATIENCE
    for namespace in namespaces(fleet):
        awaited = {member.name for member in fleet if member.namespace == namespace}
        while awaited:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{kind}s in {namespace} did not get Ready: {sorted(awaited)}")
            # Version 0 starts with what the server has cached, and goes on from there.
            url = f"{path_of(kind, namespace)}?watch=true&resourceVersion=0&timeoutSeconds=60"
            stream = cluster.send("GET", url, stream=True)
            for event in map(json.loads, stream):
                if event.get("type") in ("ADDED", "MODIFIED") and ready(event["object"]):
                    awaited.discard(event["object"]["metadata"]["name"])
                if not awaited:
                    break
            stream.close()


def clear(cluster, fleet):
    def gone(namespace):
        # Left to itself, each pod would take half a minute to drain.
        cluster.send("DELETE", f"{path_of('Pod', namespace)}?gracePeriodSeconds=0")
        return not cluster.get("Namespace", None, namespace)

    for namespace in namespaces(fleet):
        cluster.delete("Namespace", None, namespace)
    for namespace in namespaces(fleet):
        until(lambda namespace=namespace: gone(namespace), f"the end of {namespace}", PATIENCE)


def drain(cluster, namespace, image):
    """Wait until Knative has worked off its queue, so that one method does not pay for the last."""
    cluster.ensure_namespace(namespace)
    cluster.apply_template(namespace, "probe", version(image, time.time_ns()))
    cluster.wait("Service", namespace, "probe", ready, PATIENCE)
