# SPDX-License-Identifier: GPL-3.0-or-later
"""The parts that time a switch between two clusters: the cut-over, its way back, and a standby's activation."""

import json
import os
import shlex
import time
from contextlib import ExitStack
from statistics import median

from tests.bench import methods
from tests.bench.report import say
from tests.cluster import crds
from tests.cluster.api import until
from tests.cluster.programs import program
from tests.pods.callers import Ingress
from tests.shop import reference, thing
from tests.support import faults, modules
from tests.support.knative import ready, side_by_side

STEPS, SCHEDULE = 3, "0 3 * * *"


def forwarding():
    return {"forward_to": os.environ["FORWARD_TO"], "forwarder_image": os.environ.get("FORWARDER_IMAGE", "")}


def cutover(bench, fleet):
    """Each Service gets a request a second. One that gets none sleeps between two steps, and each step wakes it."""
    ingress, namespace = Ingress(bench.source, os.environ["SOURCE_INGRESS"]), fleet[0].namespace
    with ExitStack() as stack:
        loads = side_by_side(lambda m: stack.enter_context(ingress.load(namespace, m.name, 1, pause=1)), fleet)
        _cut_over_and_back(bench, fleet)
    sent = sum(len(load.answers) for load in loads)
    bench.report.fact(f"requests that were lost, of {sent}", sum(len(load.lost) for load in loads))


def _cut_over_and_back(bench, fleet):
    namespace, watch = fleet[0].namespace, bench.options.watch
    settings = {f"migrate_{name}": value for name, value in forwarding().items()}
    own = _traffic(bench.source, namespace)

    def forward(meter, bench, fleet):
        methods.both(meter, "cutover.yml", fleet, migrate_watch_seconds=watch, **settings)
        # The import ends where the first forwarder is created.
        asked = min(write.began for write in meter.source.writes if write.path.endswith("/revisions"))
        imports.append(
            max(w.began for w in meter.target.writes if w.began < asked and b"receiving" not in w.body) - meter.began
        )
        # A Service gets its first share once its forwarder answers.
        shares = {w.path: w.began for w in reversed(meter.source.writes) if b"percent" in w.body}
        starts.append(max(shares.values()) - asked)
        # We ask a forwarder's pod as soon as it runs, so until then the cluster sets the pace.
        first = [r for r in reversed(meter.source.requests) if "-forwarder-50-" in r.path and "/pods/" in r.path]
        running.append(max({r.path.partition("-knops-")[0]: r.began for r in first}.values()) - asked)

    def by_kubectl(meter, bench, fleet):
        patches = {name: {"spec": {"traffic": traffic}} for name, traffic in own.items()}
        _until_nothing_is_forwarded(
            meter, bench, namespace, lambda: _patch(meter, meter.source, "ksvc", fleet, patches)
        )

    def back(meter, bench, fleet):
        _until_nothing_is_forwarded(meter, bench, namespace, lambda: methods.both(meter, "rollback.yml", fleet))
        delays.append(meter.source.writes[0].began - meter.began)

    imports, running, starts, delays, floors, cutovers, wakings, peers, rollbacks = ([] for _ in range(9))
    for _ in range(bench.options.rounds):
        bench.empty_target()
        say("a cut-over, and two ways back")
        cutovers.append(bench.measure(forward, fleet))
        shifted = _traffic(bench.source, namespace)
        # The source's own pods have left by now. The first way back wakes them, so it stands apart.
        wakings.append(bench.measure(by_kubectl, fleet).seconds)
        until(lambda: _all_pods_serve(bench.source, namespace, fleet), "the source's own pods", 300)
        _forward_at_once(bench.source, namespace, shifted)
        peers.append(bench.measure(by_kubectl, fleet))
        floors.append(_forward_at_once(bench.source, namespace, shifted))
        rollbacks.append(bench.measure(back, fleet))
        say(f"  {cutovers[-1].seconds:.1f} s (import {imports[-1]:.1f}, forwarders {starts[-1]:.1f})")
        say(f"  back {rollbacks[-1].seconds:.1f} s (kubectl {peers[-1].seconds:.1f}, Knative {floors[-1]:.1f})")
        bench.report.expect("Services as they were after rollback.yml", _traffic(bench.source, namespace) == own, True)

    report, imported = bench.report, median(imports)
    title = f"cutover.yml, times its import ({imported:.1f} s) and {STEPS} watches of {watch} s"
    run = report.add_median("cutover.yml", cutovers)
    report.fact(title, run.seconds / (imported + STEPS * watch))
    # Each step changes the Routes, and so does the last forwarder.
    floor = imported + STEPS * watch + median(running) + (STEPS + 1) * median(floors)
    report.fact("its floor, with the start of the first forwarders and each change of the Routes", floor)
    report.fact("cutover.yml, seconds of the processor", run.processor_seconds)
    report.fact("seconds from the import until every forwarder runs", median(running))
    report.fact("seconds from the import until every forwarder answers", median(starts))
    report.ratio(("rollback.yml", rollbacks), ("a loop of kubectl patch", peers))
    report.fact("rollback.yml, seconds before its first write", median(delays))
    report.fact("seconds that the loop takes where the source's own pods have to start first", median(wakings))
    report.fact("seconds that Knative takes for all Routes, if all are changed at once", median(floors))


def _forward_at_once(cluster, namespace, traffic):
    began = time.monotonic()
    side_by_side(lambda name: cluster.patch("Service", namespace, name, {"spec": {"traffic": traffic[name]}}), traffic)
    until(lambda: _forwarded(cluster, namespace) == [True] * len(traffic), "the forwarders' shares")
    return time.monotonic() - began


def _all_pods_serve(cluster, namespace, fleet):
    pods = [pod for pod in cluster.list("Pod", namespace) if "-forwarder-" not in pod["metadata"]["name"]]
    states = [[status["ready"] for status in pod["status"].get("containerStatuses", [])] for pod in pods]
    is_leaving = any("deletionTimestamp" in pod["metadata"] for pod in pods)
    return len(pods) >= len(fleet) and not is_leaving and all(state and all(state) for state in states)


def _traffic(cluster, namespace):
    return {obj["metadata"]["name"]: obj["spec"]["traffic"] for obj in cluster.list("Service", namespace)}


def _forwarded(cluster, namespace):
    """For each Route, whether the ingress sends to a forwarder. None where the ingress has yet to confirm its split."""
    routes = cluster.list("Route", namespace)
    return ["-forwarder-" in json.dumps(route["status"]["traffic"]) if ready(route) else None for route in routes]


def _until_nothing_is_forwarded(meter, bench, namespace, command):
    def watch():
        while set(_forwarded(bench.source, namespace)) != {False}:
            time.sleep(0.25)
        meter.stop_clock()

    side_by_side(lambda work: work(), [command, watch])


def _patch(meter, link, kind, fleet, patches):
    words = [program("kubectl"), "--namespace", fleet[0].namespace, "patch", kind, "--type=merge"]
    script = "\n".join(shlex.join([*map(str, words), name, "-p", json.dumps(patch)]) for name, patch in patches.items())
    meter.execute(["sh", "-ec", script], KUBECONFIG=link.kubeconfig, KUBECACHEDIR=str(meter.folder / "kubectl"))


def activate(bench, fleet):
    """Each Service has a PingSource, which is dormant at the target. The source does not answer."""
    source, target, namespace = bench.source, bench.target, fleet[0].namespace
    bench.empty_target()
    for cluster in (source, target):
        crds.install(cluster, crds.EVENTING_KINDS)
    for member in fleet:
        ping = thing("PingSource", member.name, spec={"schedule": SCHEDULE, "sink": {"ref": reference(member.name)}})
        source.ensure(ping | {"metadata": {"name": member.name, "namespace": namespace}})
    sides = {"kubeconfig": target.kubeconfig, "source": {"kubeconfig": source.kubeconfig}}
    modules.succeed("kn_import", **sides, namespaces=[namespace], include=["eventing"], dormant=True)
    dormant = target.list("PingSource", namespace)

    def make_dormant():
        for obj in dormant:
            name, as_imported = obj["metadata"]["name"], {"annotations": obj["metadata"]["annotations"]}
            target.patch("PingSource", namespace, name, {"metadata": as_imported, "spec": obj["spec"]})
            target.patch("Service", namespace, name, {"metadata": {"annotations": {"knops.knative/activated": None}}})

    def ours(meter, bench, fleet):
        meter.source.before = lambda _request: faults.RESET
        methods.both(meter, "activate.yml", fleet, migrate_source_is_down=True)
        # Afterwards, the playbook only asks whether the source is really down.
        meter.stop_clock(min(request.began for request in meter.source.requests))
        active.append(sum(obj["spec"]["schedule"] == SCHEDULE for obj in target.list("PingSource", namespace)))

    def by_kubectl(meter, bench, fleet):
        _patch(meter, meter.target, "pingsource", fleet, {m.name: {"spec": {"schedule": SCHEDULE}} for m in fleet})
        methods.ping(meter, bench, fleet)

    active = []
    bench.compare(fleet, ("activate.yml", ours), ("kubectl patch, and ping", by_kubectl), before=make_dormant)
    bench.report.expect("PingSources that activate.yml switched on", min(active), len(fleet))
