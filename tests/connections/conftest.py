# SPDX-License-Identifier: GPL-3.0-or-later
import pytest

from tests.connections.world import World


@pytest.fixture
def world(tmp_path):
    with World(tmp_path) as made:
        yield made
