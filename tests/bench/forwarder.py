# SPDX-License-Identifier: GPL-3.0-or-later
"""The part that shows what a forwarder costs its callers and its cluster, and that it scales."""

import os
import re
import subprocess
import time
from urllib.parse import urlsplit

from tests.bench.report import say
from tests.bench.switch import forwarding
from tests.cluster.api import path_of, until
from tests.cluster.programs import program
from tests.support import modules
from tests.support.knative import KNATIVE, urls

# Knative adds a pod for each 70 requests that are open at once.
FOR_ONE_POD, FOR_SEVERAL = 32, 250


def forwarder(bench, fleet):
    (member,), source, target, report = fleet, bench.source, bench.target, bench.report
    namespace, old, new = member.namespace, {"kubeconfig": source.kubeconfig}, {"kubeconfig": target.kubeconfig}
    bench.empty_target()
    modules.succeed("kn_import", **new, source=old, namespaces=[namespace])
    shift = {**old, "target": new, "namespaces": [namespace], "watch_seconds": 0, **forwarding()}
    modules.succeed("kn_shift", percent=100, **shift)
    name = source.get("Service", namespace, member.name)["spec"]["traffic"][-1]["revisionName"]

    def pods():
        found = source.list("Pod", namespace, f"{KNATIVE}revision={name}")
        return [pod["metadata"]["name"] for pod in found if not pod["metadata"].get("deletionTimestamp")]

    def call(cluster, callers, seconds):
        host = urlsplit(urls(cluster.get("Service", namespace, member.name))[""]).hostname
        return _load(os.environ["SOURCE_INGRESS" if cluster is source else "TARGET_INGRESS"], host, callers, seconds)

    try:
        say("calling the Service directly, and through its forwarder")
        call(source, 1, 2)
        for callers, figures in ((1, ("median", "99th percentile")), (FOR_ONE_POD, ("requests a second",))):
            runs = [(call(target, callers, 4), call(source, callers, 4)) for _ in range(bench.options.rounds)]
            for figure in figures:
                direct, through = (sorted(run[side][figure] for run in runs)[len(runs) // 2] for side in (0, 1))
                report.fact(f"forwarded against direct, {figure} ({through:.1f}, {direct:.1f})", through / direct)
        report.expect(f"forwarder pods for {FOR_ONE_POD} callers", len(pods()), 1)
        metrics = source.send("GET", f"{path_of('Pod', namespace, pods()[0])}:9099/proxy/metrics").data.decode()
        resident = re.search(r"^process_resident_memory_bytes (\S+)", metrics, re.MULTILINE)[1]
        report.fact("MB of Caddy after that load", float(resident) / 2**20)

        call(source, FOR_SEVERAL, 20)
        report.fact(f"forwarder pods for {FOR_SEVERAL} callers", len(pods()))
        ended = time.monotonic()
        until(lambda: not pods(), "the forwarder to scale to zero", 600)
        report.fact("seconds from the last request until the forwarder has no pod", time.monotonic() - ended)
    finally:
        modules.succeed("kn_shift", percent=0, **shift)


def _load(ingress, host, callers, seconds):
    """The latencies are in milliseconds."""
    options = ["-z", f"{seconds}s", "-c", str(callers), "-t", "90", "-host", host]
    command = [program("hey"), *options, f"http://{ingress}/"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if re.findall(r"\[(\d+)\]\s+\d+ responses", output) != ["200"] or "Error distribution" in output:
        raise RuntimeError(f"Not every request to {host} was answered with 200:\n{output}")
    slowest = re.search(r"Slowest:\s+(\S+)", output)[1]
    within = dict(re.findall(r"(\d+)%+ in (\S+) secs", output))
    return {
        "median": 1000 * float(within["50"]),
        # Fewer than a hundred requests have no such percentile.
        "99th percentile": 1000 * float(within.get("99", slowest)),
        "requests a second": float(re.search(r"Requests/sec:\s+(\S+)", output)[1]),
    }
