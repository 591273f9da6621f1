# SPDX-License-Identifier: GPL-3.0-or-later
"""A module that runs without our action plugin must hide its own arguments."""

import json
import sys

import yaml

from tests.fixtures.objects import ENCODED, secret
from tests.playbooks.running import ROOT, run
from tests.support import playbook


def test_kn_validate_does_not_echo_a_bundle(tmp_path):
    bundle = {"apiVersion": "knops.knative/v1", "kind": "Backup", "objects": [secret()], "end": True}
    tasks = [{"knops.knative.kn_validate": {"bundle": bundle}}]
    (tmp_path / "play.yml").write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))

    output = playbook.succeed(tmp_path / "play.yml", "-vvv")

    assert '"valid": true' in output
    assert ENCODED not in output


def test_a_bundle_stays_out_of_the_system_log(tmp_path):
    arguments = {"bundle": {"objects": [secret()]}, "names": ["cart"]}
    (tmp_path / "arguments").write_text(json.dumps({"ANSIBLE_MODULE_ARGS": arguments}))
    script = """
from ansible.module_utils.basic import AnsibleModule
from ansible_collections.knops.knative.plugins.modules import kn_validate
AnsibleModule.log = lambda *arguments, **options: print("LOG", arguments, options)
kn_validate.main()
"""

    output = run(
        tmp_path, sys.executable, "-c", script, "arguments", env={"PYTHONPATH": ROOT / "collections"}, fails=True
    )

    assert [line for line in output.splitlines() if line.startswith("LOG") and "cart" in line]
    assert ENCODED not in output
