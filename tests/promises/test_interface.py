# SPDX-License-Identifier: GPL-3.0-or-later
"""A playbook that was written for release 1.1.0 keeps working. tests/interface says the same of 1.0.0."""

from pathlib import Path

import yaml

from tests.interface import describe
from tests.interface.compare import breaks


def test_nothing_that_release_1_1_declared_is_lost():
    released = yaml.safe_load(Path(__file__).with_name("interface-1.1.0.yaml").read_text())

    assert breaks(released, describe.interface()) == []
