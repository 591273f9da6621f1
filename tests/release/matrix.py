# SPDX-License-Identifier: GPL-3.0-or-later
"""`make matrix`: tests on the oldest and the newest versions that the collection claims."""

import re
import subprocess
import sys

import yaml

from tests.release.environments import NEWEST_PYTHON, OLDEST_PYTHON, environment
from tests.support.playbook import ROOT

PACKAGES = ("ansible-core", "kubernetes")
# What the versions of Python, Ansible and the client can change. Paths among the arguments win.
TESTS = "tests/playbooks tests/unit tests/connections"
# They have their own demands on Python and ansible-core.
LEFT_OUT = ("ansible-lint", "molecule", "mypy", "ruff", "types-")


def requirements():
    lines = "".join((ROOT / name).read_text() for name in ("requirements.txt", "requirements-dev.txt")).splitlines()
    return [line for line in lines if line and not line.startswith(("-r", "#", *LEFT_OUT))]


def oldest():
    """Read from what we claim, so that the claim and the test cannot part."""
    core = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["requires_ansible"].removeprefix(">=")
    client = re.search(r"kubernetes>=(\d+)", (ROOT / "requirements.txt").read_text())[1]
    return [f"ansible-core~={core}", f"kubernetes~={client}.0"]


def newest():
    """Pinned, or pip would settle in silence for what the Python and the other tools allow."""
    pins = []
    for package in PACKAGES:
        command = [sys.executable, "-m", "pip", "index", "versions", "--ignore-requires-python", package]
        done = subprocess.run(command, capture_output=True, text=True)
        found = re.search(r"Available versions: ([^,\s]+)", done.stdout)
        if not found:
            sys.exit(f"NOT RUN: pip cannot tell the newest release of {package}:\n{done.stderr}")
        pins.append(f"{package}=={found[1]}")
    return pins


def main(arguments):
    verdicts = {}
    for name, python, pins in (("oldest", OLDEST_PYTHON, oldest()), ("newest", NEWEST_PYTHON, newest())):
        title = f"Python {python}, {', '.join(pins)}"
        print(f"\n=== {title}", flush=True)
        folder = environment(name, python, *requirements(), *pins)
        choice = ["-o", f"testpaths={TESTS}"]
        choice += ["-W", "error::DeprecationWarning"] if name == "newest" else []
        verdicts[title] = subprocess.run([folder / "python", "-m", "pytest", *choice, *arguments], cwd=ROOT).returncode
    for title, code in verdicts.items():
        print(f"{'FAILED' if code else 'passed'}: {title}")
    return int(any(verdicts.values()))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
