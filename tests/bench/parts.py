"""The parts that move a fleet, or one Service, where the control plane sets the pace."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.bench import fleet as fleets
from tests.bench import methods, peers
from tests.bench.report import say
from tests.playbooks.running import ROOT, copy_collection
from tests.support import judge
from tests.support.knative import side_by_side, to

# How many of the migrated Services are really deployed to. For the rest, the generation labels are checked.
DEPLOYED_TO = 8


def ours(bench, fleet):
    run = bench.move("migrate.yml", methods.migrate, fleet)
    again = bench.read("migrate.yml, nothing to change", methods.migrate, fleet)
    bench.report.expect("writes of a run that changes nothing", again.writes, 0)
    if run.right == len(fleet):
        some = fleet[:DEPLOYED_TO]
        run.right -= sum(
            map(bool, side_by_side(lambda m: judge.deploy_fault(bench.target, m.namespace, m.name, 1), some))
        )
    bench.report.expect("Services that migrate.yml got right", run.right, len(fleet))
    bench.read("backup.yml", methods.backup, fleet)
    bench.read("kn_export without Ansible", methods.export, fleet)


def floor(bench, fleet):
    bench.move("the floor", methods.floor, fleet, judged=False)


def kubernetes_core(bench, fleet):
    say("installing kubernetes.core")
    peers.ansible_home()
    bench.move("kubernetes.core", peers.kubernetes_core, fleet[: bench.options.sample], makes_namespaces=False)


def kn_loop(bench, fleet):
    _kn(bench, "kn loop", 1, fleet[: bench.options.sample])


def kn_16(bench, fleet):
    _kn(bench, "kn, 16 at a time", 16, fleet)


def _kn(bench, title, at_once, members):
    if shutil.which("kn"):
        bench.move(title, peers.kn(at_once), members, makes_namespaces=False)
    else:
        bench.report.notes.append(f"NOT MEASURED: {title}, as kn is not on the PATH.")


def generation(bench, fleet):
    """How much later the sample is Ready when an old Service moves with it."""
    aged = fleets.Member(fleet[0].namespace, "aged")
    sample = fleet[: bench.options.sample]
    where, finished = (aged.namespace, aged.name), []
    say(f"raising a Service to generation {bench.options.generation}")
    bench.source.delete("Service", *where)
    bench.source.wait_gone("Configuration", *where)

    def method(meter, bench, members):
        def others():
            fleets.wait_ready(bench.target, "Service", sample)
            finished.append(time.monotonic() - meter.began)

        pool = ThreadPoolExecutor()
        waiting = pool.submit(others)
        pool.shutdown(wait=False)
        methods.migrate(meter, bench, members)
        waiting.result()

    bench.move("migrate.yml, the sample", method, sample)
    try:
        first = bench.source.deploy(*where, bench.options.image)
        bench.source.skip_generations(*where, bench.options.generation)
        bench.source.set_traffic(
            *where, to(first, 50), to(bench.source.deploy(*where, bench.options.image, labels={"second": "yes"}), 50)
        )
        bench.move(f"migrate.yml, the sample and generation {bench.options.generation}", method, [aged, *sample])
    finally:
        bench.source.delete("Service", *where)
        bench.source.wait_gone("Configuration", *where)
    title = f"the others' time to Ready beside generation {bench.options.generation}, against without it"
    bench.report.fact(f"{title} ({finished[1]:.1f} s, {finished[0]:.1f} s)", finished[1] / finished[0])


def one(bench, fleet):
    """What Ansible's own start leaves to be gained."""
    fleets.clear(bench.target, fleet)
    bench.measure(methods.migrate, fleet)
    playbooks = {"backup.yml": methods.backup, "migrate.yml": methods.migrate, "verify.yml": methods.verify}
    # A copy has no bytecode, and never gets any. That of Python's own packages stays.
    clone = copy_collection(bench.folder / "bare", bytecode=False).parents[3]
    bare = {"clone": clone, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    for name in playbooks:
        shutil.copy(ROOT / name, bare["clone"])
    ours = {f"{name}, one Service": method for name, method in playbooks.items()}
    ours |= {f"{title}, no bytecode": partial(method, **bare) for title, method in ours.items()}
    # The proxy's own work counts against us alone, since the ping asks no cluster.
    direct = {f"migrate_{side}_kubeconfig": getattr(bench, side).kubeconfig for side in ("source", "target")}
    ours |= {f"{name}, one Service, no proxy": partial(method, **direct) for name, method in playbooks.items()}
    say("the playbooks for one Service")
    runs = bench.take_turns({"ping": methods.ping} | ours, bench.options.rounds, lambda _, m: bench.measure(m, fleet))
    ping = bench.report.add_median("ping", runs.pop("ping"))
    for title, each in runs.items():
        bench.report.fact(f"{title}, times ping", bench.report.add_median(title, each).seconds / ping.seconds)
