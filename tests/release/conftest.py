# SPDX-License-Identifier: GPL-3.0-or-later
"""The checks in this folder are named check_*.py, so only `make release-check` runs them."""

import pytest

from tests.playbooks.running import ROOT, run
from tests.release import environments


def pytest_collection_modifyitems(items):
    """The sanity tests keep one core busy for minutes, so the others run beside them."""
    items.sort(key=lambda item: item.name != "test_ansible_test_sanity")


@pytest.fixture(scope="session")
def tools():
    return environments.tools()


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
