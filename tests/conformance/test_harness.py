"""The proxy and the tenant do what other tests count on."""

import json

import pytest
import urllib3

from tests.cluster.api import Api, ApiError, path_of
from tests.support import faults


def config_map(name):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}


def test_the_proxy_counts_writes_calls_its_hook_and_cuts(source, namespace, proxy):
    link, seen = proxy(source), []
    client = Api(link.kubeconfig)
    link.at_write(2, lambda request: seen.append(bool(source.get("ConfigMap", namespace, "two"))))
    link.cut_from(3)

    client.create(config_map("dry"), namespace, dryRun="All")
    client.create(config_map("one"), namespace)
    client.create(config_map("two"), namespace)
    for cut in (lambda: client.create(config_map("three"), namespace), lambda: client.list("ConfigMap", namespace)):
        with pytest.raises(urllib3.exceptions.HTTPError):
            cut()

    assert seen == [True]
    assert [(write.json["metadata"]["name"], write.status) for write in link.writes] == [
        ("one", 201),
        ("two", 201),
        ("three", None),
    ]
    assert not source.get("ConfigMap", namespace, "three")


def test_a_write_whose_reply_is_lost_has_happened(source, namespace, proxy):
    client = Api(proxy(source, failure_rate=1, kinds=[faults.LOST_REPLY]).kubeconfig)
    with pytest.raises(urllib3.exceptions.HTTPError):
        client.create(config_map("one"), namespace)
    assert client.get("ConfigMap", namespace, "one")


def test_a_seed_gives_the_same_faults(source, namespace, proxy):
    def statuses():
        link = proxy(source, failure_rate=0.5, kinds=[faults.THROTTLED, faults.UNAVAILABLE], seed=3)
        client = Api(link.kubeconfig)
        return [client.send("GET", path_of("ConfigMap", namespace)).status for _ in range(30)]

    first = statuses()
    assert set(first) == {200, 429, 503}
    assert statuses() == first


def test_a_watch_streams_through_the_proxy_or_expires(source, namespace, proxy):
    link = proxy(source)
    url = path_of("ConfigMap", namespace) + "?watch=true&fieldSelector=metadata.name=one"
    stream = Api(link.kubeconfig).send("GET", url, stream=True)
    source.create(config_map("one"), namespace)
    assert json.loads(next(iter(stream)))["type"] == "ADDED"
    stream.close()

    link.before = lambda request: faults.EXPIRED
    assert Api(link.kubeconfig).send("GET", url).json()["object"]["code"] == 410


def test_a_tenant_has_only_its_rights_also_through_the_proxy(target, namespace, tenant, proxy):
    kubeconfig = tenant(target, namespace, [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["create"]}])
    client = Api(proxy(kubeconfig).kubeconfig)

    assert client.create(config_map("one"), namespace)
    with pytest.raises(ApiError, match="403"):
        client.list("Secret", namespace)
