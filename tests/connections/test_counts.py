# SPDX-License-Identifier: GPL-3.0-or-later
"""What a watch costs the API server: its lists of pods, and its port-forwards."""

from contextlib import closing

import pytest
from aiohttp import web
from ansible_collections.knops.knative.plugins.module_utils._cutover.shift.counts import Counts
from ansible_collections.knops.knative.plugins.module_utils._cutover.shift.pods import ForwarderPods

from tests.connections.kubelet import accept, api_server
from tests.support import forwarders
from tests.support.knative import side_by_side

NAMES = [f"app{number}-knops-forwarder-50-0123abcd" for number in range(20)]


@pytest.fixture
def asked():
    return []


@pytest.fixture
def cluster(asked):
    async def pods(_request):
        asked.append("list")
        return web.json_response({"items": [forwarders.pod(name, "shop") for name in NAMES]})

    async def forward(request):
        """Each link ends after three answers."""
        asked.append("port-forward")
        link, answers = await accept(request), 0
        async for _request in link:
            asked.append("metrics")
            body = forwarders.metrics({("callers-target", 200): asked.count("metrics")}).encode()
            await link.send_bytes(b"\0HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
            if (answers := answers + 1) == 3:
                await link.close()
        return link

    with api_server({"pods": pods, "pods/{pod}/portforward": forward}) as cluster:
        yield cluster


def test_the_services_of_a_namespace_share_one_list(cluster, asked):
    pods = ForwarderPods(cluster)

    found = side_by_side(lambda name: pods.of("shop", name, max_age=600), NAMES)

    assert [[pod["metadata"]["uid"] for pod in own] for own in found] == [[name] for name in NAMES]
    assert asked == ["list"]
    pods.of("shop", NAMES[0], max_age=0)
    assert asked == ["list", "list"]


def test_a_port_forward_serves_many_readings_and_is_opened_again_once_it_ends(cluster, asked):
    pod = forwarders.pod(NAMES[0], "shop")

    with closing(Counts(cluster)) as counts:
        readings = [counts.read([pod])[NAMES[0]].sides("callers").target.requests for _ in range(5)]

    assert readings == [1, 2, 3, 4, 5]
    assert asked == ["port-forward", *["metrics"] * 3, "port-forward", *["metrics"] * 2]
