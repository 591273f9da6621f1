"""What people use today: kubernetes.core and kn. Each method takes a Meter, the Bench and the members."""

import subprocess
import sys
from importlib.metadata import version

import yaml

from tests.bench.fleet import namespaces
from tests.cluster.api import SERVING
from tests.cluster.programs import cache


def ansible_home():
    """An environment with the `ansible` package, which holds kubernetes.core, on our own core and client."""
    shared = [f"{name}=={version(name)}" for name in ("ansible-core", "kubernetes")]
    home = cache() / f"peers-{version('ansible-core')}-{version('kubernetes')}"
    if not (home / "complete").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        install = [home / "bin/pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*install, *shared], check=True)
        # Ansible sends a collection's modules as source, so only the line above needs bytecode.
        subprocess.run([*install, "--no-compile", "ansible", *shared], check=True)
        (home / "complete").touch()
    return home


def kubernetes_core(meter, bench, fleet):
    target = {"kubeconfig": meter.target.kubeconfig}
    read = {"kubeconfig": meter.source.kubeconfig, "api_version": SERVING, "kind": "Service", "namespace": "{{ item }}"}
    service = {
        "apiVersion": SERVING,
        "kind": "Service",
        "metadata": {"name": "{{ item.metadata.name }}", "namespace": "{{ item.metadata.namespace }}"},
        "spec": "{{ item.spec }}",
    }
    # Not Ready: a Service whose split names a missing Revision never is, and its time-out would count against the peer.
    wait = {"wait": True, "wait_condition": {"type": "ConfigurationsReady", "status": "True"}}
    chosen = "found.results | map(attribute='resources') | flatten | selectattr('metadata.name', 'in', names)"
    play = {
        "hosts": "localhost",
        "gather_facts": False,
        "vars": {"names": [member.name for member in fleet], "ansible_pipelining": True},
        "tasks": [
            {"kubernetes.core.k8s_info": read, "loop": namespaces(fleet), "register": "found"},
            {
                "kubernetes.core.k8s": target | wait | {"definition": service},
                "loop": "{{ " + chosen + " | list }}",
                "loop_control": {"label": "{{ item.metadata.name }}"},
            },
        ],
    }
    (bench.folder / "peer.yml").write_text(yaml.safe_dump([play]))
    meter.execute([ansible_home() / "bin/ansible-playbook", bench.folder / "peer.yml"], TMPDIR=str(bench.folder))


def kn(at_once):
    """Export all, then import all, so that the time of each half is known."""

    def method(meter, bench, fleet):
        (bench.folder / "members").write_text("".join(f"{m.namespace} {m.name}\n" for m in fleet))
        export = 'kn service export "$2" -n "$1" --with-revisions --mode=export -o yaml > "$FOLDER/$2.yaml"'
        # A refused import counts in the table, as a Service that is not Ready.
        restore = 'kn service import "$FOLDER/$2.yaml" -n "$1" --wait-timeout 120 || true'
        for script, side in ((export, meter.source), (restore, meter.target)):
            loop = ["xargs", "-a", bench.folder / "members", "-n", 2, "-P", at_once, "sh", "-c", script, "sh"]
            meter.execute(loop, KUBECONFIG=side.kubeconfig, FOLDER=str(bench.folder))

    return method
