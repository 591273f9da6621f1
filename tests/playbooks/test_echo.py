# SPDX-License-Identifier: GPL-3.0-or-later
"""A module that runs without our action plugin must hide its own arguments."""

import yaml

from tests.fixtures.objects import ENCODED, secret
from tests.support import playbook


def test_kn_validate_does_not_echo_a_bundle(tmp_path):
    bundle = {"apiVersion": "knops.knative/v1", "kind": "Backup", "objects": [secret()], "end": True}
    tasks = [{"knops.knative.kn_validate": {"bundle": bundle}}]
    (tmp_path / "play.yml").write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))

    output = playbook.succeed(tmp_path / "play.yml", "-vvv")

    assert '"valid": true' in output
    assert ENCODED not in output
