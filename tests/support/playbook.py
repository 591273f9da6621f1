"""Run the real ansible-playbook, as a user of a clone would."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


def environment(**extra):
    """This process's environment without what could choose a cluster or change Ansible's behaviour."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("ANSIBLE_", "K8S_AUTH_", "KUBECONFIG"))}
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    return kept | {"PATH": path, "ANSIBLE_NOCOLOR": "1", "ANSIBLE_COLLECTIONS_PATH": str(ROOT / "collections")} | extra


def command(playbook, *arguments, **variables):
    return [str(BIN / "ansible-playbook"), str(playbook), "-e", json.dumps(variables, default=str), *arguments]


def attempt(playbook, *arguments, env=None, cwd=ROOT, timeout=600, **variables):
    """The finished process, with both of its streams in .stdout. Keywords become extra variables."""
    return subprocess.run(
        command(playbook, *arguments, **variables),
        cwd=cwd,
        env=environment(**(env or {})),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
    )


def succeed(playbook, *arguments, **options):
    """The output of a run that must pass."""
    done = attempt(playbook, *arguments, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def fail(playbook, *arguments, **options):
    """The output of a run that must fail."""
    done = attempt(playbook, *arguments, **options)
    assert done.returncode != 0, done.stdout
    return done.stdout
