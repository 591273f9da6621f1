# SPDX-License-Identifier: GPL-3.0-or-later
"""A check through a port-forward."""

import pytest
from aiohttp import web
from ansible_collections.knops.knative.plugins.module_utils._cluster.transport import Dropped
from ansible_collections.knops.knative.plugins.module_utils._restore.checks import direct
from ansible_collections.knops.knative.plugins.module_utils._restore.checks.plan import read_checks

from tests.connections.kubelet import accept, api_server


@pytest.fixture
def cluster():
    async def forward(request):
        if request.match_info["pod"] == "refused":
            raise web.HTTPForbidden
        link, got = await accept(request), b""
        while not got.endswith(b"}"):
            got += (await link.receive_bytes())[1:]
        echo = b"\0HTTP/1.1 202 OK\r\nConnection: close\r\n\r\n" + got
        await link.send_bytes(b"\1no such port" if request.match_info["pod"] == "deaf" else echo)
        await link.close()
        return link

    with api_server({"pods/{pod}/portforward": forward}) as cluster:
        yield cluster


def ask(cluster, pod):
    (check,) = read_checks([{"method": "POST", "headers": {"Authorization": "Bearer own"}, "body": {"n": 1}}])
    link = cluster.port_forward("shop", pod, 8012)
    try:
        return direct.send(link, "cart.shop.example", check, 30)
    finally:
        link.end()


def test_the_application_gets_its_own_host_login_and_body(cluster):
    status, echo = ask(cluster, "cart")

    assert status == 202
    assert {b"Host: cart.shop.example", b"Authorization: Bearer own", b'{"n": 1}'} <= set(echo.split(b"\r\n"))


@pytest.mark.parametrize(("pod", "cause"), [("refused", "status 403"), ("deaf", "cannot connect to the pod")])
def test_no_way_to_the_pod(cluster, pod, cause):
    with pytest.raises(Dropped, match=cause):
        ask(cluster, pod)
