"""The Services that are moved, and ways to wait for many at once without loading the cluster."""

import json
import time
from dataclasses import dataclass

from tests.cluster.api import path_of
from tests.support.knative import ready, side_by_side, template, to

NAMESPACES = 4
DEPLOYS = 3
PATIENCE = 1800


@dataclass(frozen=True)
class Member:
    namespace: str
    name: str
    has_split: bool

    @property
    def revisions(self):
        """How many a backup holds."""
        return DEPLOYS if self.has_split else 1


def members(size, prefix):
    """Every fourth has a split, so any first part of the fleet is like the whole."""
    return [Member(f"{prefix}-{n // 4 % NAMESPACES}", f"svc-{n:04d}", n % 4 == 0) for n in range(size)]


def namespaces(fleet):
    return sorted({member.namespace for member in fleet})


def fill(source, fleet):
    """Deploy the fleet, unless an earlier run has left it there."""
    found = snapshots(source, fleet)
    if all(m in found and ready(found[m].service) and len(found[m].revisions) == DEPLOYS for m in fleet):
        return
    clear(source, fleet)
    for namespace in namespaces(fleet):
        source.ensure_namespace(namespace)
    for version in range(1, DEPLOYS + 1):

        def deploy(member, version=version):
            older = [to(f"{member.name}-00001", 50), to(f"{member.name}-00002", 50)]
            traffic = older if member.has_split and version == DEPLOYS else None
            source.apply_template(member.namespace, member.name, template(f"dev.local/slow:{version}"), traffic)

        side_by_side(deploy, fleet)
        wait_ready(source, "Service", fleet)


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
    for namespace in namespaces(fleet):
        cluster.delete("Namespace", None, namespace)
    for namespace in namespaces(fleet):
        cluster.wait_gone("Namespace", None, namespace, PATIENCE)


def drain(cluster, namespace):
    """Wait until Knative has worked off its queue, so that one method does not pay for the last."""
    cluster.ensure_namespace(namespace)
    cluster.apply_template(namespace, "probe", template(f"dev.local/probe:{time.time_ns()}"))
    cluster.wait("Service", namespace, "probe", ready, PATIENCE)
