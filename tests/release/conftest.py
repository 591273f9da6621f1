# SPDX-License-Identifier: GPL-3.0-or-later
"""The checks in this folder are named check_*.py, so only `make release-check` runs them."""

import pytest

from tests.playbooks.running import ROOT, run
from tests.release.environments import NEWEST_PYTHON, environment


@pytest.fixture(scope="session")
def tools():
    # ansible-test reads the ignore file of its own release only.
    release = max(ROOT.glob("tests/sanity/ignore-*.txt")).stem.removeprefix("ignore-")
    others = ("ansible-builder", "antsibull-changelog", "antsibull-docs")
    return environment("tools", NEWEST_PYTHON, f"ansible-core~={release}.0", *others)


@pytest.fixture(scope="session")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    run(folder, "ansible-galaxy", "collection", "build", ROOT)
    (built,) = folder.glob("knops-knative-*.tar.gz")
    return built


@pytest.fixture(scope="session")
def installed(tarball, tmp_path_factory):
    """A collections path that holds the tarball's content and nothing else."""
    folder = tmp_path_factory.mktemp("installed")
    run(folder, "ansible-galaxy", "collection", "install", "--offline", "-p", folder / "collections", tarball)
    return folder / "collections"
