# SPDX-License-Identifier: GPL-3.0-or-later

import os

import pytest

from tests.cluster.programs import program
from tests.playbooks.clusters import write_contexts
from tests.playbooks.running import BIN, ROOT
from tests.support.runbook import Runbook


@pytest.fixture
def runbook(tmp_path, namespace):
    """runbook(page, context=cluster, ...): a reader of that page, in a folder that is like a clone."""
    for name in ("collections", *(path.name for path in ROOT.glob("playbooks/*.yml"))):
        (tmp_path / name).symlink_to(ROOT / name)
    tools = [str(program(name).parent) for name in ("kubectl", "age-keygen")]

    def read(page, **contexts):
        env = {
            "KUBECONFIG": write_contexts(tmp_path / "kubeconfig", **contexts),
            "PATH": os.pathsep.join([str(BIN), *tools, os.environ["PATH"]]),
            "KUBECACHEDIR": tmp_path / "kubectl",
        }
        return Runbook(page, tmp_path, {"shop": namespace}, env)

    return read
