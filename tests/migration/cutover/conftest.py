# SPDX-License-Identifier: GPL-3.0-or-later

import pytest
from ansible_collections.knops.knative.plugins.module_utils._cutover.activate import apply as activating
from ansible_collections.knops.knative.plugins.module_utils._cutover.shift import apply as shifting
from ansible_collections.knops.knative.plugins.module_utils._cutover.shift import verdict

from tests.support.moving import Moving, deploy_shop


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    """No request drains and no tick fires in these clusters. tests/pods has the pauses."""
    monkeypatch.setattr(shifting, "DRAIN_SECONDS", 0)
    monkeypatch.setattr(shifting, "_START_POLL_SECONDS", 0.05)
    monkeypatch.setattr(verdict, "LOOK_SECONDS", 0.2)
    monkeypatch.setattr(activating, "ADAPTER_SECONDS", 0)
    monkeypatch.setattr(activating, "seconds_until_calm", lambda _now: 0)


@pytest.fixture
def moving(source, target, namespace, proxy):
    deploy_shop(source, namespace)
    return Moving(source, target, namespace, proxy)
