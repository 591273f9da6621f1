"""Our own ways to move the fleet, and the floor. Each takes a Meter, the Bench and the members."""

import json
import sys

from tests.bench.fleet import Member, namespaces, wait_ready
from tests.support import playbook
from tests.support.knative import Cluster, manifest, side_by_side, template


def migrate(meter, bench, fleet):
    meter.execute(
        playbook.command(
            "migrate.yml",
            migrate_source_kubeconfig=meter.source.kubeconfig,
            migrate_target_kubeconfig=meter.target.kubeconfig,
            migrate_namespaces=namespaces(fleet),
            migrate_names=[] if fleet == bench.fleet else [member.name for member in fleet],
        )
    )


def backup(meter, bench, fleet):
    meter.execute(
        playbook.command(
            "backup.yml",
            migrate_source_kubeconfig=meter.source.kubeconfig,
            migrate_namespaces=namespaces(fleet),
            migrate_file=bench.folder / "by-playbook.yaml",
        )
    )


def export(meter, bench, fleet):
    dest = bench.folder / "by-module.yaml"
    call(meter, "kn_export", kubeconfig=meter.source.kubeconfig, namespaces=namespaces(fleet), dest=dest)


def call(meter, module, **options):
    """The seconds that the module itself took."""
    meter.execute([sys.executable, "-m", "tests.bench.call", module, json.dumps(options, default=str)])
    return float(meter.run.output.split()[-1])


def floor(meter, bench, fleet):
    """A plain Service for each Route, and a plain Configuration for each further Revision, all at once."""
    target = Cluster(meter.target.kubeconfig)
    further = [Member(m.namespace, f"{m.name}-more-{n}", False) for m in fleet for n in range(1, m.revisions)]
    for namespace in namespaces(fleet):
        target.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})

    def create(job):
        kind, member = job
        target.create(manifest(kind, member.name, {"template": template("dev.local/slow:1")}), member.namespace)

    side_by_side(create, [("Service", m) for m in fleet] + [("Configuration", m) for m in further], workers=32)
    wait_ready(target, "Service", fleet)
    wait_ready(target, "Configuration", further)
