"""The benchmark's parts. Each measures, and adds its runs and its ratios to the report."""

import shutil
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.bench import fleet as fleets
from tests.bench import frozen, methods, peers
from tests.bench.measure import Meter
from tests.bench.report import Report, say
from tests.support import judge
from tests.support.knative import Cluster, ready, side_by_side, to
from tests.support.recorder import Recorder

PREFIX = "knops-bench"
PROBES = f"{PREFIX}-probe"
# How many of the migrated Services are really deployed to. For the rest, the generation labels are checked.
DEPLOYED_TO = 8


@dataclass
class Bench:
    source: Cluster
    target: Cluster
    folder: Path
    fleet: list
    sample: list
    latency: float
    scale: int
    generation: int
    report: Report = field(default_factory=Report)

    def read(self, title, method, members):
        """Measure a method on the clusters as they are."""
        say(title)
        with Meter(self, len(members)) as meter:
            method(meter, self, members)
        return self.report.add(title, meter.run)

    def move(self, title, method, members, *, judged=True, makes_namespaces=True):
        """Measure a method on an empty target, and count the Services that it got right."""
        say("emptying the target")
        fleets.clear(self.target, self.fleet)
        for namespace in () if makes_namespaces else fleets.namespaces(members):
            self.target.ensure_namespace(namespace)
        fleets.drain(self.target, PROBES)
        with ExitStack() as stack:
            recorders = {n: stack.enter_context(Recorder(self.target, n)) for n in fleets.namespaces(members)}
            run = self.read(title, method, members)
            # Not timed: a method that does not wait for its Routes is still judged by how they end.
            fleets.drain(self.target, PROBES)
            found = fleets.snapshots(self.target, members)
        run.ready = sum(ready(snapshot.service) for snapshot in found.values())
        if judged:
            originals = fleets.snapshots(self.source, members)
            run.right = sum(not judge.faults(originals[m], found[m], recorder=recorders[m.namespace]) for m in found)
        return run


def ours(bench):
    run = bench.move("migrate.yml", methods.migrate, bench.fleet)
    again = bench.read("migrate.yml, nothing to change", methods.migrate, bench.fleet)
    bench.report.fact("writes of a run that changes nothing", again.writes, at_most=0)
    if run.right == len(bench.fleet):
        some = bench.fleet[:DEPLOYED_TO]
        run.right -= sum(
            map(bool, side_by_side(lambda m: judge.deploy_fault(bench.target, m.namespace, m.name, 1), some))
        )
    bench.report.fact("Services that migrate.yml got right", run.right, at_least=len(bench.fleet))
    bench.read("backup.yml", methods.backup, bench.fleet)
    bench.read("kn_export without Ansible", methods.export, bench.fleet)


def floor(bench):
    bench.move("the floor", methods.floor, bench.fleet, judged=False)


def kubernetes_core(bench):
    say("installing kubernetes.core")
    peers.ansible_home()
    bench.move("kubernetes.core", peers.kubernetes_core, bench.sample, makes_namespaces=False)


def kn_loop(bench):
    _kn(bench, "kn loop", 1, bench.sample)


def kn_16(bench):
    _kn(bench, "kn, 16 at a time", 16, bench.fleet)


def _kn(bench, title, at_once, members):
    if shutil.which("kn"):
        bench.move(title, peers.kn(at_once), members, makes_namespaces=False)
    else:
        bench.report.notes.append(f"NOT MEASURED: {title}, as kn is not on the PATH.")


def generation(bench):
    """How much later the sample is Ready when an old Service moves with it."""
    aged = fleets.Member(bench.fleet[0].namespace, "aged", True)
    where, finished = (aged.namespace, aged.name), []
    say(f"raising a Service to generation {bench.generation}")
    bench.source.delete("Service", *where)
    bench.source.wait_gone("Configuration", *where)

    def method(meter, bench, members):
        def others():
            fleets.wait_ready(bench.target, "Service", bench.sample)
            finished.append(time.monotonic() - meter.began)

        pool = ThreadPoolExecutor()
        waiting = pool.submit(others)
        pool.shutdown(wait=False)
        methods.migrate(meter, bench, members)
        waiting.result()

    bench.move("migrate.yml, the sample", method, bench.sample)
    try:
        first = bench.source.deploy(*where, "dev.local/slow:1")
        bench.source.skip_generations(*where, bench.generation)
        bench.source.set_traffic(*where, to(first, 50), to(bench.source.deploy(*where, "dev.local/slow:2"), 50))
        bench.move(f"migrate.yml, the sample and generation {bench.generation}", method, [aged, *bench.sample])
    finally:
        bench.source.delete("Service", *where)
        bench.source.wait_gone("Configuration", *where)
    title = f"the others' time to Ready beside generation {bench.generation}, against without it"
    bench.report.fact(f"{title} ({finished[1]:.1f} s, {finished[0]:.1f} s)", finished[1] / finished[0])


def scale(bench):
    """The reading side at two sizes."""
    originals = fleets.snapshots(bench.source, bench.fleet[:2])
    sizes, runs = (len(bench.fleet), len(bench.fleet) * bench.scale), {}
    with frozen.frozen_cluster(bench.folder) as cluster:
        still = replace(bench, source=cluster, target=cluster)
        for size in sizes:
            say(f"planting {size} Services")
            members = fleets.members(size, f"copy-{size}")
            frozen.plant(cluster, members, originals)
            for task, run in _reading_tasks(still, members):
                runs.setdefault(task, []).append(bench.report.add(f"{task}, {size} copies", run))
    for task, (small, large) in runs.items():
        bench.report.fact(
            f"{task}: {sizes[1]} against {sizes[0]}", large.seconds / small.seconds, at_most=1.1 * bench.scale
        )
    bench.report.fact(f"peak MB at {sizes[1]}", max(large.megabytes for _, large in runs.values()), at_most=400)


def _reading_tasks(bench, members):
    """(task, the median of three runs), by the module's own time."""
    backup, namespaces = bench.folder / "copies.yaml", fleets.namespaces(members)
    elsewhere = {namespace: f"new-{namespace}" for namespace in namespaces}
    tasks = {
        "export": ("kn_export", {"namespaces": namespaces, "dest": backup}),
        "reading the file": ("kn_validate", {"src": backup}),
        "planning": ("kn_import", {"src": backup, "namespace_map": elsewhere, "check_mode": True}),
        "changing nothing": ("kn_import", {"src": backup}),
    }
    for task, (module, options) in tasks.items():
        say(f"{task}, {len(members)} copies")
        runs = []
        for _ in range(3):
            if module == "kn_export":
                backup.unlink(missing_ok=True)
            with Meter(bench, len(members)) as meter:
                connection = {} if module == "kn_validate" else {"kubeconfig": meter.target.kubeconfig}
                seconds = methods.call(meter, module, **connection, **options)
            runs.append(replace(meter.run, seconds=seconds))
        yield task, replace(runs[0], seconds=statistics.median(run.seconds for run in runs))


PARTS = {
    "ours": ours,
    "floor": floor,
    "core": kubernetes_core,
    "kn": kn_loop,
    "kn16": kn_16,
    "generation": generation,
    "scale": scale,
}
