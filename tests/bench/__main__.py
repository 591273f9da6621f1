"""Move a fleet with this collection and with its peers, between SOURCE_KUBECONFIG and TARGET_KUBECONFIG if set."""

import argparse
import os
import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.bench import fleet as fleets
from tests.bench.parts import PARTS, PREFIX, PROBES, Bench
from tests.bench.report import say
from tests.cluster import local_pair
from tests.support.knative import Cluster


def arguments():
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="what to run")
    parser.add_argument("--services", type=int, default=200, help="the fleet's size")
    parser.add_argument("--sample", type=int, default=40, help="how many Services the serial peers move")
    parser.add_argument("--latency", type=float, default=0, metavar="MS", help="added to each request")
    parser.add_argument("--scale", type=int, default=10, help="how many times larger the large fleet is")
    parser.add_argument("--generation", type=int, default=1000, help="the old Service's")
    parser.add_argument("--keep", action="store_true", help="leave the fleet at the source, for the next run")
    options = parser.parse_args()
    if options.services < 2 or options.sample < 1 or options.scale < 2 or options.generation < 3:
        parser.error("it takes 2 Services or more, a sample of 1, a scale of 2 and generation 3")
    if bool(os.environ.get("SOURCE_KUBECONFIG")) != bool(os.environ.get("TARGET_KUBECONFIG")):
        parser.error("set both SOURCE_KUBECONFIG and TARGET_KUBECONFIG, or neither")
    return options


def tidy(bench, keep):
    for cluster in (bench.target,) if keep else (bench.source, bench.target):
        for namespace in (PROBES, *fleets.namespaces(bench.fleet)):
            cluster.delete("Namespace", None, namespace)


def main():
    options = arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        given = bool(os.environ.get("SOURCE_KUBECONFIG"))
        settings = os.environ if given else stack.enter_context(local_pair()).environment
        source, target = (Cluster(settings[name]) for name in ("SOURCE_KUBECONFIG", "TARGET_KUBECONFIG"))
        if len({cluster.get("Namespace", None, "kube-system")["metadata"]["uid"] for cluster in (source, target)}) < 2:
            raise SystemExit(
                "The source and the target are one cluster, and emptying the target would delete the fleet."
            )
        fleet = fleets.members(options.services, f"{PREFIX}-{options.services}")
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="knops-bench-")))
        sample, latency = fleet[: options.sample], options.latency / 1000
        bench = Bench(source, target, folder, fleet, sample, latency, options.scale, options.generation)
        clusters = f"{source.server} to {target.server}" if given else "Local clusters with a stand-in for Knative"
        bench.report.notes.append(f"{clusters}; {options.latency:g} ms added to each request; {os.cpu_count()} cores.")
        stack.callback(tidy, bench, options.keep)
        try:
            # Two models are all that the copies need.
            needed = fleet[:2] if options.parts == ["scale"] else fleet
            say(f"deploying {len(needed)} Services at the source")
            fleets.fill(source, needed)
            for part in options.parts:
                PARTS[part](bench)
        finally:
            # Also after a failure, since each part took minutes.
            bench.report.compare()
            print(bench.report, flush=True)


main()
