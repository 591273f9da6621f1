# SPDX-License-Identifier: GPL-3.0-or-later
"""What comes along with a Service, in which order, and who calls whom."""

import json
import random
from graphlib import TopologicalSorter

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.selection import Selection, select
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError
from ansible_collections.knops.knative.plugins.module_utils._references.calls import calls
from ansible_collections.knops.knative.plugins.module_utils._references.order import dependencies

from tests.fixtures.application import backend, calling, eventing, to_object, wall
from tests.fixtures.objects import bundle_of, config_map, deployed, pod, ref, secret, service, shop, thing


def taken(objects, **params):
    bundle = select(bundle_of(objects), Selection.from_params(params))
    return {obj["metadata"]["name"] for obj in bundle.objects}


def titles(objects, **params):
    return [workload.title for workload in select(bundle_of(objects), Selection.from_params(params)).workloads]


def flow():
    """tick -> hub -> steps -> cart, and hub -> steps-of-pay -> pay."""
    hub, depends = to_object("Broker", "hub"), json.dumps(to_object("PingSource", "clock")["ref"])
    login = {"sasl": {"password": {"secretKeyRef": {"name": "login", "key": "password"}}}}
    dead = {"deadLetterSink": to_object("KafkaSink", "dead")}
    return [
        *(service(name) for name in ("cart", "pay")),
        eventing("Broker", "hub", config={"apiVersion": "v1", "kind": "ConfigMap", "name": "settings"}),
        eventing("PingSource", "tick", sink=hub),
        eventing("PingSource", "clock", sink={"uri": "https://example.com"}),
        eventing(
            "KafkaSource", "orders", sink={"uri": "http://broker-ingress.knative-eventing.svc/shop/hub"}, net=login
        ),
        eventing("ApiServerSource", "watch", sink=hub, serviceAccountName="watcher"),
        eventing(
            "Trigger",
            "in",
            {"annotations": {"knative.dev/dependency": depends}},
            broker="hub",
            delivery=dead,
            subscriber=to_object("Sequence", "steps"),
        ),
        eventing("Sequence", "steps", steps=[{"ref": ref("cart")}]),
        eventing("KafkaSink", "dead", auth={"secret": {"ref": {"name": "kafka"}}}),
        eventing("Trigger", "out", broker="hub", subscriber={"uri": "https://example.com"}),
        eventing("Trigger", "of-pay", broker="hub", subscriber=to_object("Parallel", "branches")),
        eventing("Parallel", "branches", branches=[{"subscriber": {"ref": ref("pay")}}]),
        eventing("SinkBinding", "binding-of-pay", subject=ref("pay"), sink=hub),
        eventing("EventPolicy", "guard", to=[hub], **{"from": [to_object("PingSource", "idle")]}),
        eventing("EventPolicy", "everywhere"),
        eventing("PingSource", "idle", sink={"uri": "https://example.com"}),
        thing("v1", "ServiceAccount", "watcher"),
        *(config_map(), secret(), secret("kafka")),
    ]


def test_events_are_followed_both_ways_but_not_to_a_service_that_stays():
    shared = {"hub", "settings", "tick", "orders", "login", "watch", "watcher", "out", "guard", "everywhere"}
    assert taken(flow(), names=["cart"]) == shared | {"in", "clock", "steps", "dead", "kafka"}
    assert taken(flow(), names=["pay"]) == shared | {"of-pay", "branches", "binding-of-pay"}


def test_a_trigger_takes_the_broker_of_its_broker_ref_and_not_knatives_own_config():
    own = {"apiVersion": "v1", "kind": "ConfigMap", "name": "defaults", "namespace": "knative-eventing"}
    trigger = eventing("Trigger", "t", brokerRef=to_object("Broker", "far", "hub")["ref"], subscriber={"ref": ref()})
    far = eventing("Broker", "far", {"namespace": "hub"}, config=own)
    others = [eventing("Broker", "default"), config_map("defaults", "knative-eventing")]
    assert taken([service(), trigger, far, *others], namespaces=["shop"]) == {"t", "far"}


def test_a_broker_or_channel_that_is_named_only_by_its_url_comes_along():
    sender = calling("cart", "http://broker-ingress.knative-eventing.svc.cluster.local/shop/hub")
    binding = eventing("SinkBinding", "b", subject=ref(), sink={"uri": "http://pipe-kn-channel.shop.svc.cluster.local"})
    assert taken([sender, binding, eventing("Broker", "hub"), eventing("InMemoryChannel", "pipe")]) == {
        "hub",
        "b",
        "pipe",
    }


@pytest.mark.parametrize(
    ("params", "names"),
    [
        ({}, "settings login cart.old.example paid hub deny redis redis-login"),
        ({"include": []}, ""),
        ({"include": ["configmaps"]}, "settings"),
        ({"include": ["all"]}, "settings login cart.old.example paid hub"),
        ({"include": ["secrets"], "include_kinds": ["deployments.apps"]}, "login redis redis-login"),
        ({"include": [], "include_kinds": ["networkpolicy"]}, "deny"),
        ({"names": ["cart"], "include_kinds": ["NetworkPolicy"]}, "settings login cart.old.example deny"),
    ],
)
def test_include_and_include_kinds_filter_a_file(params, names):
    assert taken([*shop(), wall(), *backend(), secret("redis-login")], **params) == set(names.split())


def test_what_include_filters_out_is_named():
    warnings = select(
        bundle_of(shop(), wall()), Selection.from_params({"include": ["configmaps", "eventing"]})
    ).messages
    assert warnings == [
        "Left behind: DomainMapping shop/cart.old.example. Add domainmappings to include to take them along.",
        "Left behind: Secret shop/login. Add secrets to include to take them along.",
        "Left behind: NetworkPolicy shop/deny. Add NetworkPolicy to include_kinds to take them along.",
    ]


def test_a_name_may_have_its_namespace_in_front():
    objects = [service(name, namespace) for name in ("api", "web") for namespace in ("pay", "shop")]
    assert titles(objects, names=["pay/api", "web"]) == ["pay/api", "pay/web", "shop/web"]
    assert titles(objects, exclude=["pay/*", "shop/web"]) == ["shop/api"]


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ({"names": ["lab/cart"]}, "No Service named lab/cart is in the backup, which has shop/cart"),
        ({"exclude": ["a/b/c"]}, "write NAME or NAMESPACE/NAME"),
        ({"include_kinds": ["apps/v1"]}, "is not the name of a kind"),
        ({"include_kinds": ["Route.serving.knative.dev"]}, "Knative Serving's own"),
    ],
)
def test_a_word_that_cannot_be_meant_is_refused(params, said):
    with pytest.raises(KnopsError, match=said):
        taken([service()], **params)


@pytest.mark.parametrize(
    ("name", "value", "is_call"),
    [
        ("A", "http://pay.shop.svc.cluster.local/charge", True),
        ("A", "pay.shop:80", True),
        ("A", "http://me:word@pay/charge", True),
        ("A", "pay:8080", True),
        ("A", "http://stable-pay.shop.svc", True),
        ("A", "https://pay.shop.old.example/charge", True),
        ("PAY_HOST", "pay", True),
        ("MODE", "pay", False),
        ("A", "s3://pay/receipts", False),
        ("A", "http://pay.lab.svc", False),
        ("A", "https://pay.shop.example", False),
    ],
)
def test_a_call_is_a_host_in_a_setting(name, value, is_call):
    cart = service(spec=pod(container={"env": [{"name": name, "value": value}]}))
    found = {
        key.name: [callee.name for callee in callees]
        for key, callees in calls(bundle_of(cart, deployed("pay"))).items()
    }
    assert found == {"cart": ["pay"] * is_call, "pay": []}


def test_dependencies_come_through_config_maps_and_other_namespaces_unless_excluded():
    web = service("web", spec=pod(container={"envFrom": [{"configMapRef": {"name": "settings"}}]}))
    objects = [
        web,
        config_map(cart="http://cart"),
        calling("cart", "ledger.pay.svc"),
        service("ledger", "pay"),
        service("x"),
    ]
    selection = {"namespaces": ["shop"], "names": ["web"], "with_dependencies": True}
    assert titles(objects, **selection) == ["pay/ledger", "shop/cart", "shop/web"]
    assert titles(objects, **selection, exclude=["cart"]) == ["shop/web"]


def waits(*objects):
    found = dependencies(bundle_of(*objects))
    return [
        {str(key): sorted(map(str, others)) for key, others in edges.items() if others}
        for edges in (found.needs, found.follows)
    ]


def test_walls_backends_sinks_and_callees_come_first():
    binding = eventing("SinkBinding", "b", subject=ref(), sink=to_object("Broker", "hub"))
    trigger = eventing("Trigger", "t", broker="hub", subscriber={"ref": ref()})
    needs, follows = waits(
        calling("cart", "pay.lab.svc"),
        service("pay", "lab"),
        wall(),
        backend(),
        binding,
        trigger,
        eventing("Broker", "hub"),
    )
    assert needs == {
        "Service shop/cart": ["NetworkPolicy shop/deny"],
        "Deployment shop/redis": ["NetworkPolicy shop/deny"],
        "SinkBinding shop/b": ["Broker shop/hub"],
        "Trigger shop/t": ["Broker shop/hub", "Service shop/cart"],
    }
    first = ["Deployment shop/redis", "Service lab/pay", "Service shop/redis", "SinkBinding shop/b"]
    assert follows == {"Service shop/cart": first}


@pytest.mark.parametrize("seed", range(20))
def test_no_cycle_blocks(seed):
    chance, names = random.Random(seed), [f"s{number}" for number in range(6)]
    objects = [calling(name, " ".join(f"http://{n}" for n in chance.sample(names, 2))) for name in names]
    for name in names:
        sink = chance.choice([{"ref": ref(chance.choice(names))}, to_object("Broker", chance.choice(names))])
        objects.append(eventing("SinkBinding", name, subject=ref(name), sink=sink))
        objects.append(eventing("Broker", name, delivery={"deadLetterSink": chance.choice([sink, {"ref": ref(name)}])}))
    found = dependencies(bundle_of(objects))
    edges = {key: found.needs[key] + found.follows[key] for key in found.needs}
    assert len(list(TopologicalSorter(edges).static_order())) == len(objects)
