# SPDX-License-Identifier: GPL-3.0-or-later
"""Eventing's objects follow their Services. No Eventing controller runs here: the test plays the injector."""

from tests.shop import reference
from tests.support import judge
from tests.support.knative import ready
from tests.support.move import outcomes, thing


def test_what_points_at_a_service_comes_after_it_is_ready(source, target, namespace, new_namespace, kettles, move):
    source.deploy(namespace, "app", "dev.local/slow:1")
    sink, into = {"ref": reference("app") | {"namespace": namespace}}, new_namespace(at=[])
    channel = {"apiVersion": "messaging.knative.dev/v1", "kind": "InMemoryChannel", "name": "channel"}
    for obj in (
        thing("Broker", "broker", spec={}),
        thing("Broker", "idle", spec={}),
        thing("Trigger", "trigger", spec={"broker": "broker", "subscriber": sink}),
        thing("Trigger", "elsewhere", spec={"broker": "idle", "subscriber": {"uri": "https://example.com"}}),
        thing("InMemoryChannel", "channel", spec={"subscribers": [{"uid": "of-the-source"}]}),
        thing("Subscription", "subscription", spec={"channel": channel, "subscriber": sink}),
        thing("PingSource", "ping", spec={"schedule": "* * * * *", "sink": sink}),
        thing("Kettle", "kettle", spec={"sink": sink}) | {"apiVersion": "tests.example/v1"},
    ):
        source.create(obj, namespace)
    options, early = {"include": ["eventing"], "namespace_map": {namespace: into}, "name_map": {"app": "new"}}, []

    def note(request):
        points_at_it = request.path.endswith(("triggers", "subscriptions", "pingsources", "kettles"))
        if request.is_write and points_at_it and not ready(target.get("Route", into, "new")):
            early.append(request)

    move.link.before = note
    result = move.run(wait=False, **options)

    moved = ["broker", "trigger", "channel", "subscription", "ping", "kettle"]
    assert (outcomes(result, "objects"), early) == (dict.fromkeys(moved, "created"), [])
    assert target.get("Trigger", into, "trigger")["spec"]["subscriber"]["ref"] == reference("new") | {"namespace": into}
    assert target.get("InMemoryChannel", into, "channel")["spec"] == {}
    assert any("Events in flight" in text for text in result["warnings"])
    move.assert_settled(**options)


def test_what_a_sink_binding_injected_does_not_pin_the_target(source, target, namespace, move):
    def injected(host):
        return {"env": [{"name": "MODE", "value": "on"}, {"name": "K_SINK", "value": f"http://{host}"}]}

    source.create(thing("Broker", "broker", spec={}), namespace)
    broker = {"ref": {"apiVersion": "eventing.knative.dev/v1", "kind": "Broker", "name": "broker"}}
    source.create(thing("SinkBinding", "binding", spec={"subject": reference("app"), "sink": broker}), namespace)
    source.deploy(namespace, "app", "dev.local/app:1", container=injected("at-the-source"))

    result = move.run(include=["eventing"])

    assert outcomes(result, "objects") == {"binding": "created", "broker": "created"}
    assert "at-the-source" not in str(target.snapshot(namespace, "app"))
    target.deploy(
        namespace, "app", "dev.local/app:1", container=injected("at-the-target"), pod={"enableServiceLinks": False}
    )
    move.assert_settled(include=["eventing"])

    source.deploy(namespace, "app", "dev.local/app:2", "app-v2", container=injected("at-the-source"))
    move.run(include=["eventing"])
    assert "at-the-source" not in str(target.snapshot(namespace, "app"))
    assert target.snapshot(namespace, "app").split == [("app-v2", 100, "")]
    assert judge.deploy_fault(target, namespace, "app", 1) is None
