"""Our own ways to move the fleet, and the floor. Each takes a Meter, the Bench and the members."""

import json
import sys
import time

from tests.bench.fleet import Member, namespaces, version, wait_ready
from tests.support import playbook
from tests.support.knative import Cluster, manifest, side_by_side


def play(meter, name, fleet, may_fail=False, clone=playbook.ROOT, env=None, **variables):
    command = playbook.command(clone / name, migrate_namespaces=namespaces(fleet), **variables)
    meter.execute(command, may_fail, ANSIBLE_COLLECTIONS_PATH=str(clone / "collections"), **env or {})


def both(meter, name, fleet, **more):
    sides = {"migrate_source_kubeconfig": meter.source.kubeconfig, "migrate_target_kubeconfig": meter.target.kubeconfig}
    play(meter, name, fleet, **sides | more)


def migrate(meter, bench, fleet, **more):
    # Only a part of a fleet has to be chosen by name.
    names = {} if fleet in bench.deployed else {"migrate_names": [member.name for member in fleet]}
    both(meter, "migrate.yml", fleet, **names, **more)


def backup(meter, bench, fleet, **more):
    both(meter, "backup.yml", fleet, migrate_file=bench.folder / f"by-playbook-{time.time_ns()}.yaml", **more)


def verify(meter, bench, fleet, **more):
    both(meter, "verify.yml", fleet, **more)


def ping(meter, bench, fleet):
    """The least that a playbook with a module can cost, under the settings of ours."""
    settings = {"ansible_python_interpreter": "{{ ansible_playbook_python }}", "ansible_pipelining": True}
    play = {"hosts": "localhost", "connection": "local", "gather_facts": False, "vars": settings}
    (bench.folder / "ping.yml").write_text(json.dumps([play | {"tasks": [{"ansible.builtin.ping": {}}]}]))
    meter.execute(playbook.command(bench.folder / "ping.yml"))


def export(meter, bench, fleet):
    dest = bench.folder / "by-module.yaml"
    call(meter, "kn_export", kubeconfig=meter.source.kubeconfig, namespaces=namespaces(fleet), dest=dest)


def call(meter, module, **options):
    """The seconds that the module itself took."""
    meter.execute([sys.executable, "-m", "tests.bench.call", module, json.dumps(options, default=str)])
    return float(meter.run.output.split()[-1])


def floor(meter, bench, fleet, annotations=None, further_annotations=None):
    """A plain Service for each Route, and a plain Configuration for each further Revision, all at once."""
    further = [Member(m.namespace, f"{m.name}-more-{n}") for m in fleet for n in range(1, m.revisions)]
    services = [_plain("Service", member, bench, annotations) for member in fleet]
    configurations = [_plain("Configuration", member, bench, further_annotations) for member in further]
    target = _create_at_once(meter, [*services, *configurations])
    wait_ready(target, "Service", fleet)
    wait_ready(target, "Configuration", further)


def plain(meter, bench, fleet):
    """A plain Service for each member, all at once."""
    target = _create_at_once(meter, [_plain("Service", member, bench) for member in fleet])
    wait_ready(target, "Service", fleet)


def _plain(kind, member, bench, annotations=None):
    spec = {"template": version(bench.options.image, 1, annotations)}
    return manifest(kind, member.name, spec, namespace=member.namespace)


def _create_at_once(meter, objects):
    target = Cluster(meter.target.kubeconfig)
    for namespace in {obj["metadata"]["namespace"] for obj in objects}:
        target.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    side_by_side(target.create, objects, workers=32)
    return target
