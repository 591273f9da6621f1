# SPDX-License-Identifier: GPL-3.0-or-later
"""Pythons and virtual environments other than the project's own, kept in the cache beside the cluster's programs."""

import asyncio
import functools
import subprocess
import sys

from filelock import FileLock

from tests.cluster.programs import cache
from tests.support.playbook import ROOT

OLDEST_PYTHON = "3.10"
NEWEST_PYTHON = "3.13"


def python(version):
    """An interpreter of that version, from conda-forge."""
    fetched = cache() / f"python-{version}"
    if (fetched / "bin/python").exists():
        return fetched / "bin/python"
    print(f"Fetching Python {version} from conda-forge into {fetched}", file=sys.stderr, flush=True)
    try:
        asyncio.run(_fetch(version, fetched))
    except Exception as error:
        raise SystemExit(f"NOT RUN: Python {version} cannot be fetched from conda-forge ({error}).") from None
    return fetched / "bin/python"


async def _fetch(version, prefix):
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        [f"python {version}.*"],
        gateway=rattler.Gateway(cache_dir=cache() / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache() / "packages", show_progress=False)


def environment(name, version, *requirements):
    """The bin folder of an environment that has the newest releases which the requirements allow."""
    folder = cache() / f"env-{name}-{version}"
    if not (folder / "bin/pip").exists():
        with FileLock(cache() / f"python-{version}.lock"):
            interpreter = python(version)
        subprocess.run([interpreter, "-m", "venv", "--clear", folder], check=True)
    install = ["install", "--quiet", "--upgrade", "--disable-pip-version-check", *requirements]
    done = subprocess.run([folder / "bin/python", "-m", "pip", *install], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"NOT RUN: pip cannot fill the environment {name} on Python {version}:\n{done.stderr}")
    return folder / "bin"


@functools.cache
def tools():
    """The bin folder of Ansible's tools for a release."""
    # ansible-test reads the ignore file of its own release only.
    release = max(ROOT.glob("tests/sanity/ignore-*.txt")).stem.removeprefix("ignore-")
    others = ("ansible-builder", "antsibull-changelog", "antsibull-docs")
    with FileLock(cache() / "tools.lock"):
        return environment("tools", NEWEST_PYTHON, f"ansible-core~={release}.0", *others)
