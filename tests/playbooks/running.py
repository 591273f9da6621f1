# SPDX-License-Identifier: GPL-3.0-or-later
"""Run Ansible in a test's own folder, with no settings and no collections path, so a clone must find itself."""

import atexit
import functools
import json
import os
import re
import secrets
import shutil
import subprocess
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.support.playbook import BIN, ROOT


@functools.cache
def short_name(folder):
    """A link to the folder. Newer releases of Ansible put a socket in TMPDIR, and its path may have only 107 bytes."""
    link = Path(tempfile.gettempdir(), f"knops-{secrets.token_hex(6)}")
    link.symlink_to(folder)
    atexit.register(link.unlink, missing_ok=True)
    return link


def environment(folder, **more):
    """Everything that Ansible writes for itself goes into the folder, where a test can search it."""
    (folder / "tmp").mkdir(parents=True, exist_ok=True)
    (folder / "tmp/ansible.cfg").touch()
    own = {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "LC_ALL": "C.UTF-8",
        "TMPDIR": short_name(folder / "tmp"),
        "KUBECONFIG": folder / "no-kubeconfig",
        "ANSIBLE_CONFIG": folder / "tmp/ansible.cfg",
        "ANSIBLE_HOME": folder / "ansible-home",
        "ANSIBLE_REMOTE_TMP": folder / "tmp",
        "ANSIBLE_NOCOLOR": 1,
        "ANSIBLE_LOCALHOST_WARNING": 0,
        "ANSIBLE_INVENTORY_UNPARSED_WARNING": 0,
        "GIT_CONFIG_GLOBAL": os.devnull,
    }
    foreign = ("ANSIBLE_", "K8S_AUTH_", "KUBERNETES_", "GIT_", "PYTHONPATH")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    return kept | {name: str(value) for name, value in (own | more).items()}


def copy_collection(folder, bytecode=True):
    """Install the working tree where a playbook in the folder finds it, and return the collection's path."""
    collection = folder / "collections/ansible_collections/knops/knative"
    # Python writes bytecode under a passing name, as another test may be doing right now.
    left_out = shutil.ignore_patterns("*.pyc.*" if bytecode else "__pycache__")
    for part in ("meta", "playbooks", "plugins", "roles"):
        shutil.copytree(ROOT / part, collection / part, ignore=left_out)
    return collection


def run(folder, *command, env=None, cwd=None, fails=False):
    """The output of a command that ends as expected."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd or folder,
        env=environment(folder, **env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )
    assert bool(done.returncode) == fails, done.stdout
    # Ansible has no setting that makes these errors. 2.16 warns of its own task that validates a role's arguments.
    assert "[DEPRECATION WARNING]" not in done.stdout or version("ansible-core").startswith("2.16."), done.stdout
    return done.stdout


def play(folder, playbook, *flags, env=None, fails=False, **variables):
    """Run a playbook of the clone, or any other, with the variables under the role's prefix."""
    path = ROOT / playbook if str(playbook).endswith(".yml") else playbook
    extra = json.dumps({f"migrate_{name}": value for name, value in variables.items()}, default=str)
    return run(folder, "ansible-playbook", path, "-e", extra, *flags, env=env, fails=fails)


def changed(output):
    """How many tasks of the last play changed something."""
    return int(re.findall(r"ok=\d+ +changed=(\d+)", output)[-1])
