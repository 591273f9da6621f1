# SPDX-License-Identifier: GPL-3.0-or-later
"""A check through a port-forward, against a server that speaks the kubelet's side of it."""

import asyncio
import threading

import pytest
from aiohttp import web
from ansible_collections.knops.knative.plugins.module_utils._cluster.client import Cluster
from ansible_collections.knops.knative.plugins.module_utils._cluster.transport import Dropped
from ansible_collections.knops.knative.plugins.module_utils._restore.checks import direct
from ansible_collections.knops.knative.plugins.module_utils._restore.checks.plan import read_checks


@pytest.fixture
def cluster():
    async def forward(request):
        if request.match_info["pod"] == "refused":
            raise web.HTTPForbidden
        link, got = web.WebSocketResponse(protocols=["v4.channel.k8s.io"]), b""
        await link.prepare(request)
        for channel in (b"\0", b"\1"):
            await link.send_bytes(channel + int(request.query["ports"]).to_bytes(2, "little"))
        while not got.endswith(b"}"):
            got += (await link.receive_bytes())[1:]
        echo = b"\0HTTP/1.1 202 OK\r\nConnection: close\r\n\r\n" + got
        await link.send_bytes(b"\1no such port" if request.match_info["pod"] == "deaf" else echo)
        await link.close()
        return link

    app, loop = web.Application(), asyncio.new_event_loop()
    app.router.add_get("/api/v1/namespaces/shop/pods/{pod}/portforward", forward)
    runner = web.AppRunner(app)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    with Cluster({"host": "http://{}:{}".format(*runner.addresses[0])}, "target") as cluster:
        yield cluster
    asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)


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
