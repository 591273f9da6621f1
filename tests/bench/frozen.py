"""A large fleet for what only reads: copies of real objects, on an API server that has no controllers."""

import json
from contextlib import contextmanager

from tests.bench import fleet as fleets
from tests.cluster import crds
from tests.cluster.control_plane import start_kubernetes
from tests.cluster.processes import Processes
from tests.support import modules
from tests.support.knative import Cluster, side_by_side

SERVER_SET = ("uid", "resourceVersion", "creationTimestamp")


@contextmanager
def frozen_cluster(folder):
    folder.mkdir()
    with Processes(folder) as processes:
        cluster = Cluster(start_kubernetes(processes, folder / "kubeconfig").kubeconfig)
        for kind in crds.SERVING_KINDS:
            definition = crds.definition(kind)
            # Then an object can be created with its status.
            del definition["spec"]["versions"][0]["subresources"]
            cluster.create(definition)
        crds.install(cluster, crds.SERVING_KINDS)
        yield cluster


def imported(bench, models):
    """The originals to copy. They are imported Services, so that they bear the marks that prune looks for."""
    fleets.clear(bench.target, models)
    live = {"source": {"kubeconfig": bench.source.kubeconfig}, "namespaces": fleets.namespaces(models)}
    modules.succeed("kn_import", kubeconfig=bench.target.kubeconfig, **live)
    return fleets.snapshots(bench.target, models)


def plant(cluster, fleet, originals):
    """Give each member a copy of the objects of an original, {member: Snapshot}, with or without a split like it."""
    models = {member.routed: (member, snapshot) for member, snapshot in originals.items()}
    for namespace in {member.namespace for member in fleet}:
        cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})

    def copy(member):
        model, parts = models[member.routed]
        changes = {model.namespace: member.namespace, model.name: member.name}
        for original in (parts.service, parts.configuration, parts.route, *parts.revisions.values()):
            text = json.dumps(original)
            for old, new in changes.items():
                text = text.replace(old, new)
            made = _create_at_generation(cluster, json.loads(text))
            changes[original["metadata"]["uid"]] = made["metadata"]["uid"]

    side_by_side(copy, fleet, workers=4)


def _create_at_generation(cluster, obj):
    """Only changes raise a generation, so a field counts down to the original's and then goes."""
    meta, steps = obj["metadata"], obj["metadata"]["generation"] - 1
    for field in SERVER_SET:
        del meta[field]
    made = cluster.create(obj | ({"countdown": steps} if steps else {}))
    for left in reversed(range(steps)):
        cluster.patch(obj["kind"], meta["namespace"], meta["name"], {"countdown": left or None})
    return made
