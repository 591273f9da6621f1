# SPDX-License-Identifier: GPL-3.0-or-later
import os
import shutil

import pytest

from tests.cluster.programs import program
from tests.playbooks.running import BIN, ROOT, run

SCENARIOS = sorted(path.parent.name for path in ROOT.glob("extensions/molecule/*/molecule.yml"))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(scenario, source, target, new_namespace, tmp_path):
    kubectl = shutil.which("kubectl") or program("kubectl")
    env = {
        "SOURCE_KUBECONFIG": source.kubeconfig,
        "TARGET_KUBECONFIG": target.kubeconfig,
        "PATH": os.pathsep.join([str(BIN), os.path.dirname(kubectl), os.environ["PATH"]]),
        "KUBECACHEDIR": tmp_path / "kubectl",
        "MOLECULE_EPHEMERAL_DIRECTORY": tmp_path / "molecule",
    }
    variable = f"test_namespace={new_namespace(at=[])}"
    output = run(tmp_path, "molecule", "test", "-s", scenario, "--", "-e", variable, env=env, cwd=ROOT)
    for step in ("PLAY [Prepare]", "PLAY [Verify]", "PLAY [Clean up]"):
        assert step in output
    assert output.count("PLAY [Converge]") == 2, "the idempotence step did not run"
