"""The part that shows whether time grows in step with the number of Services."""

import statistics
from dataclasses import replace

from tests.bench import fleet as fleets
from tests.bench import frozen, methods
from tests.bench.measure import Meter
from tests.bench.report import say
from tests.support import modules

READ_NO_CLUSTER = ("kn_validate", "kn_diff")


def scale(bench, models):
    originals = frozen.imported(bench, models)
    few, many, runs = bench.options.services, bench.options.services * bench.options.scale, {}
    with frozen.frozen_cluster(bench.folder / "scale") as cluster:
        still = replace(bench, source=cluster, target=cluster)
        for size in (few, many):
            say(f"planting {size} Services")
            members = fleets.members(size, "copy")
            frozen.plant(cluster, members, originals)
            _mend_records(cluster, members, bench.folder / f"planted-{size}.yaml")
            for task, run in _reading_tasks(still, members):
                runs.setdefault(task, []).append(bench.report.add(f"{task}, {size} copies", run))
    for task, (small, large) in runs.items():
        bench.report.fact(f"{task}: {many} against {few}", large.seconds / small.seconds)
    bench.report.fact(f"peak MB at {many}", max(large.megabytes for _, large in runs.values()))
    bench.report.expect("writes to the copies", sum(run.writes for pair in runs.values() for run in pair), 0)


def _mend_records(cluster, members, backup):
    """A copy has another name and another author than its record says, so a first import writes that down."""
    modules.succeed("kn_export", kubeconfig=cluster.kubeconfig, namespaces=fleets.namespaces(members), dest=backup)
    modules.succeed("kn_import", kubeconfig=cluster.kubeconfig, src=backup)


def _reading_tasks(bench, members):
    """(task, its median run), by the module's own time."""
    backup, edited = (bench.folder / f"{name}-{len(members)}.yaml" for name in ("copies", "edited"))
    namespaces = fleets.namespaces(members)
    elsewhere = {namespace: f"new-{namespace}" for namespace in namespaces}
    tasks = {
        "export": ("kn_export", {"namespaces": namespaces, "dest": backup}),
        "reading the file": ("kn_validate", {"src": backup}),
        "kn_info": ("kn_info", {"namespaces": namespaces}),
        "kn_diff": ("kn_diff", {"before": backup, "after": edited}),
        "planning": ("kn_import", {"src": backup, "namespace_map": elsewhere, "check_mode": True}),
        "changing nothing": ("kn_import", {"src": backup}),
        "changing nothing, with prune": ("kn_import", {"src": backup, "prune": True}),
    }
    for task, (module, options) in tasks.items():
        say(f"{task}, {len(members)} copies")
        if module == "kn_diff":
            label_all = {"merge": {"metadata": {"labels": {"edited": "yes"}}}}
            modules.succeed("kn_convert", src=backup, dest=edited, patches=[label_all])
        runs = []
        for _ in range(bench.options.rounds):
            if module == "kn_export":
                backup.unlink(missing_ok=True)
            with Meter(bench, len(members)) as meter:
                connection = {} if module in READ_NO_CLUSTER else {"kubeconfig": meter.target.kubeconfig}
                seconds = methods.call(meter, module, **connection, **options)
            runs.append(replace(meter.run, seconds=seconds))
        yield task, replace(runs[0], seconds=statistics.median(run.seconds for run in runs))
