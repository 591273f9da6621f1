# SPDX-License-Identifier: GPL-3.0-or-later

import pytest

from tests.support.move import Move


@pytest.fixture
def move(source, target, namespace, proxy, recorder, tmp_path):
    return Move(source, target, namespace, proxy(target), recorder, tmp_path)
