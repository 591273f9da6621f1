"""What every part works with: the clusters, the options and the report."""

from argparse import Namespace
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from tests.bench import fleet as fleets
from tests.bench.measure import Meter
from tests.bench.report import Report, say
from tests.support import judge
from tests.support.knative import Cluster, ready
from tests.support.recorder import Recorder

PROBES = f"{fleets.PREFIX}-probe"


@dataclass
class Bench:
    options: Namespace
    folder: Path
    source: Cluster | None = None
    target: Cluster | None = None
    report: Report = field(default_factory=Report)
    # The fleets that are at the source.
    deployed: list = field(default_factory=list)

    def deploy(self, fleet):
        if fleet not in self.deployed:
            say(f"deploying {len(fleet)} Services at the source")
            self.deployed.append(fleet)
            fleets.fill(self.source, fleet, self.options.image)

    def measure(self, method, members):
        with Meter(self, len(members)) as meter:
            method(meter, self, members)
        return meter.run

    def read(self, title, method, members):
        """Measure a method on the clusters as they are."""
        say(title)
        return self.report.add(title, self.measure(method, members))

    def take_turns(self, methods, rounds, run):
        """{title: its runs}, each made by run(title, method). Turns let a busy moment hit all the methods alike."""
        runs = {title: [] for title in methods}
        for _ in range(rounds):
            for title, method in methods.items():
                runs[title].append(run(title, method))
        return runs

    def compare(self, members, ours, peer, before=lambda: None):
        """Report the ratio of two (title, method), and return our runs."""
        say(f"{ours[0]}, against {peer[0]}")

        def run(_title, method):
            before()
            return self.measure(method, members)

        runs = self.take_turns(dict([peer, ours]), self.options.rounds, run)
        self.report.ratio((ours[0], runs[ours[0]]), (peer[0], runs[peer[0]]))
        return runs[ours[0]]

    def empty_target(self):
        say("emptying the target")
        fleets.clear(self.target, [member for fleet in self.deployed for member in fleet])

    def move(self, title, method, members, *, judged=True, makes_namespaces=True):
        """Measure a method on an empty target whose controller is idle."""
        self.empty_target()
        for namespace in () if makes_namespaces else fleets.namespaces(members):
            self.target.ensure_namespace(namespace)
        self._drain()
        # Not timed: a method that does not wait for its Routes is still judged by how they end.
        return self.judge(title, method, members, judged=judged, afterwards=self._drain)

    def judge(self, title, method, members, *, judged=True, afterwards=lambda: None):
        """Measure a method, and count the Services that it got Ready and right."""
        with ExitStack() as stack:
            recorders = {n: stack.enter_context(Recorder(self.target, n)) for n in fleets.namespaces(members)}
            run = self.read(title, method, members)
            afterwards()
            found = fleets.snapshots(self.target, members)
        run.ready = sum(ready(snapshot.service) for snapshot in found.values())
        if judged:
            originals = fleets.snapshots(self.source, members)
            run.right = sum(not judge.faults(originals[m], found[m], recorder=recorders[m.namespace]) for m in found)
        return run

    def _drain(self):
        fleets.drain(self.target, PROBES, self.options.image)
