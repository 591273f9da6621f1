# SPDX-License-Identifier: GPL-3.0-or-later
import pytest

from tests.migration.conftest import shared_connections  # noqa: F401
from tests.migration.cutover.conftest import no_pauses  # noqa: F401
from tests.promises.releases import COMMITS, Release


@pytest.fixture(scope="session", params=COMMITS)
def release(request, tmp_path_factory):
    return Release.unpacked(request.param, tmp_path_factory.mktemp("release"))
