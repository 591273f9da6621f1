# SPDX-License-Identifier: GPL-3.0-or-later
"""A server that speaks the kubelet's side of a port-forward."""

import asyncio
import threading
from contextlib import contextmanager

from aiohttp import web
from ansible_collections.knops.knative.plugins.module_utils._cluster.client import Cluster


async def accept(request):
    link = web.WebSocketResponse(protocols=["v4.channel.k8s.io"])
    await link.prepare(request)
    for channel in (b"\0", b"\1"):
        await link.send_bytes(channel + int(request.query["ports"]).to_bytes(2, "little"))
    return link


@contextmanager
def api_server(handlers):
    """A Cluster that has these handlers, by their paths below the namespace shop."""
    app, loop = web.Application(), asyncio.new_event_loop()
    for path, handler in handlers.items():
        app.router.add_get(f"/api/v1/namespaces/shop/{path}", handler)
    runner = web.AppRunner(app)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        with Cluster({"host": "http://{}:{}".format(*runner.addresses[0])}, "target") as cluster:
            yield cluster
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
