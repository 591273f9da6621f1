"""A cut-over that release 1.2.0 has begun is finished, or taken back, by today's code."""

import runpy

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup import earlier_releases

from tests.promises.releases import Release
from tests.support import modules
from tests.support.moving import Moving, deploy_shop, everywhere

WAY = {"forward_to": "http://ingress.new.test", "forwarder_image": "dev.local/caddy:2", "watch_seconds": 0}


@pytest.fixture
def halfway(source, target, namespace, proxy, tmp_path, no_pauses):
    release, link = Release.unpacked("1.2.0", tmp_path), proxy(source)
    # Its forwarders answer as its own tests had them do.
    runpy.run_path(tmp_path / "tests/support/forwarders.py")["Forwarders"](link)
    deploy_shop(source, namespace)
    moving = Moving(source, target, namespace, proxy)
    release.succeed("kn_import", **moving.options(dormant=True))
    sides = {"kubeconfig": link.kubeconfig, "target": {"kubeconfig": target.kubeconfig}}
    release.succeed("kn_shift", percent=50, namespaces=[namespace], **sides, **WAY)
    return moving


def test_it_is_protected_and_finished(halfway):
    assert "[target-is-live]" in halfway.sync(call=modules.fail, state="absent")["msg"]
    assert [service["percent"] for service in halfway.run("status")["services"]] == [50, 50]

    result = halfway.run("cutover", steps=[10, 50, 100])

    assert [service["percent_before"] for service in result["services"]] == [50, 50]
    assert (set(halfway.shares().values()), halfway.active()) == ({100}, everywhere("new"))


def test_the_counts_of_its_forwarder_are_read():
    line = (
        'caddy_http_request_duration_seconds_count{{code="{}",handler="reverse_proxy",method="GET",server="{}"}} {}\n'
    )
    counted = [(200, "forward", "1e+06"), (502, "forward", 2), (200, "metrics", 7)]

    metrics = "".join(line.format(*each) for each in counted)
    assert earlier_releases.forwarded_requests({"metadata": {}}, metrics) == {"": 1_000_002}


def test_it_is_rolled_back(halfway, source, namespace):
    halfway.run("rollback")

    assert (set(halfway.shares().values()), halfway.active()) == ({0}, everywhere("old"))
    assert [obj["metadata"]["name"] for obj in source.list("Revision", namespace)] == ["mailer-00001", "stock-00001"]
