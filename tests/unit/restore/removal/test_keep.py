# SPDX-License-Identifier: GPL-3.0-or-later
"""What must stay, of all that a run may consider deleting."""

import random

import pytest
from ansible_collections.knops.knative.plugins.module_utils._core import names
from ansible_collections.knops.knative.plugins.module_utils._core.objects import key_of
from ansible_collections.knops.knative.plugins.module_utils._core.parts import ServiceParts
from ansible_collections.knops.knative.plugins.module_utils._kinds import api
from ansible_collections.knops.knative.plugins.module_utils._kinds.api import Kind
from ansible_collections.knops.knative.plugins.module_utils._restore.drift import record
from ansible_collections.knops.knative.plugins.module_utils._restore.removal.plan import keep, scope
from ansible_collections.knops.knative.plugins.module_utils._restore.removal.plan.inventory import Inventory
from ansible_collections.knops.knative.plugins.module_utils._restore.removal.plan.users import RemovalContext

SERVING, EVENTING = "serving.knative.dev/v1", "eventing.knative.dev/v1"


def thing(kind, name, api_version="v1", owner=None, **fields):
    meta = {"name": name, "namespace": "shop", "uid": f"{kind}/{name}"}
    if owner:
        reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": True}
        meta["ownerReferences"] = [reference | {field: owner["metadata"][field] for field in ("name", "uid")}]
    return {"apiVersion": api_version, "kind": kind, "metadata": meta, **fields}


def pod(*config_maps, **fields):
    sources = [{"configMapRef": {"name": name}} for name in config_maps]
    return {"containers": [{"image": "app", "envFrom": sources}], **fields}


def service(name, *pods):
    """The Service, its Configuration, and a Revision for each pod. The last pod is the template's."""
    spec = {"template": {"spec": pods[-1]}}
    head = thing("Service", name, SERVING, spec=spec)
    configuration = thing("Configuration", name, SERVING, head, spec=spec)
    revisions = [thing("Revision", f"{name}-{n}", SERVING, configuration, spec=spec) for n, spec in enumerate(pods)]
    return [head, configuration, *revisions]


def choose_deletions(objects, candidates, unreadable=(), **context):
    by_key = {key_of(obj): obj for obj in objects}
    services = {
        key: ServiceParts(
            obj,
            by_key[key._replace(kind="Configuration")],
            revisions={
                k.name: o for k, o in by_key.items() if k.kind == "Revision" and k.name.startswith(f"{key.name}-")
            },
        )
        for key, obj in by_key.items()
        if key.kind == "Service"
    }
    kinds = {key[:2]: Kind(obj["apiVersion"], key.kind, "") for key, obj in by_key.items()}
    inventory = Inventory(services, by_key, kinds, frozenset((api.CORE.get(kind, kind), "shop") for kind in unreadable))
    keys = [key for key in (*services, *inventory.around) if key.name in candidates]
    return keep.choose_deletions(keys, RemovalContext(inventory, **context))


def deleted(removal):
    return {key.name for key in removal.deletions}


GOES = service("goes", pod("map"))
MAP = thing("ConfigMap", "map")
TO_GOES = {"ref": {"apiVersion": SERVING, "kind": "Service", "name": "goes"}}
TRIGGER = thing("Trigger", "trigger", EVENTING, spec={"broker": "broker", "subscriber": TO_GOES})
BROKER = thing("Broker", "broker", EVENTING)


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ([], {"goes", "map"}),
        (service("other", pod("map"), pod()), {"goes"}),
        ([thing("Revision", "orphan", SERVING, spec=pod("map"))], {"goes"}),
        (service("deleted", pod("map"))[1:], {"goes", "map"}),
        ([thing("Deployment", "worker", "apps/v1", spec={"template": {"spec": pod("map")}})], {"goes"}),
        ([thing("Deployment", "its", "apps/v1", GOES[2], spec={"template": {"spec": pod("map")}})], {"goes", "map"}),
        ([thing("Route", "front", SERVING, spec={"traffic": [{"revisionName": "goes-0"}]})], set()),
        ([thing("Route", "front", SERVING, spec={"traffic": [{"configurationName": "goes"}]})], set()),
        ([thing("PersistentVolumeClaim", "data", owner=GOES[0])], set()),
        ([thing("ConfigMap", "owned", owner=GOES[0]), *service("other", pod("owned"))], set()),
        ([thing("ConfigMap", "owned", owner=GOES[0])], {"goes", "map"}),
    ],
)
def test_what_stays_keeps_what_it_needs(others, expected):
    assert deleted(choose_deletions([*GOES, MAP, *others], {"goes", "map"})) == expected


def test_a_held_service_a_claim_and_the_default_account_stay():
    held = service("held", pod("map"))
    held[1]["metadata"]["annotations"] = {names.HOLD: "by somebody"}
    objects = [*held, MAP, thing("PersistentVolumeClaim", "data"), thing("ServiceAccount", "default")]

    assert deleted(choose_deletions(objects, {"held", "map", "data", "default"})) == set()


def test_what_cannot_be_seen_is_taken_to_be_there():
    mounting = service("goes", pod(volumes=[{"persistentVolumeClaim": {"claimName": "data"}}]))
    objects, candidates = [*mounting, thing("Secret", "login")], {"goes", "login"}

    assert deleted(choose_deletions(objects, candidates)) == candidates
    assert deleted(choose_deletions(objects, candidates, ["PersistentVolumeClaim", "ServiceAccount"])) == set()


def test_events_stop_before_their_service_goes():
    removal = choose_deletions([*GOES, MAP, TRIGGER, BROKER], {"goes", "map", "trigger", "broker"})

    after = {key.name: [other.name for other in others] for key, others in removal.after.items()}
    assert after == {"trigger": [], "goes": ["trigger"], "broker": ["trigger"], "map": ["goes"]}


def test_a_trigger_that_stays_keeps_its_broker_and_is_told_of_its_service():
    removal = choose_deletions([*GOES, TRIGGER, BROKER], {"goes", "broker"})

    assert deleted(removal) == {"goes"}
    assert removal.missed == ("Trigger shop/trigger stays and still has the address of shop/goes, which goes",)


def test_taking_back_leaves_what_belongs_with_a_service_that_stays():
    objects = [*GOES, TRIGGER, BROKER, thing("NetworkPolicy", "wall", "networking.k8s.io/v1")]

    assert deleted(choose_deletions(objects, {"trigger", "broker", "wall"}, is_absent=True)) == set()
    assert deleted(choose_deletions(objects, {"trigger", "broker", "wall"})) == {"trigger", "broker", "wall"}
    assert deleted(choose_deletions(objects, {"goes", "wall"}, is_absent=True)) == {"goes", "wall"}


def test_only_what_an_import_created_is_ours():
    made = record.signed(thing("ConfigMap", "map"), None, "live", {})
    copy = made | {"metadata": made["metadata"] | {"name": "copy"}}
    updated = record.signed(MAP, MAP, "live", {})
    inherited = record.signed(GOES[1], None, "live", {})
    inherited["metadata"]["labels"][names.SERVICE] = "goes"

    assert [scope.is_ours(obj, "live") for obj in (made, copy, updated, inherited)] == [True] + [False] * 3
    assert not scope.is_ours(made, "default")


@pytest.mark.parametrize("seed", range(100))
def test_exactly_the_unused_go_in_a_random_namespace(seed):
    dice, maps = random.Random(seed), [f"map{n}" for n in range(8)]
    used = {f"app{n}": [dice.sample(maps, dice.randint(0, 2)) for _ in range(dice.randint(1, 3))] for n in range(5)}
    services = {name: service(name, *(pod(*named) for named in history)) for name, history in used.items()}
    held = set(dice.sample(sorted(used), 1))
    for name in held:
        services[name][0]["metadata"]["annotations"] = {names.HOLD: "by somebody"}
    candidates = {name for name in (*used, *maps) if dice.random() < 0.7}
    objects = [*(obj for parts in services.values() for obj in parts), *(thing("ConfigMap", name) for name in maps)]

    staying = used.keys() - (candidates - held)
    needed = {config_map for name in staying for named in used[name] for config_map in named}
    assert deleted(choose_deletions(objects, candidates)) == candidates - staying - needed


def marked(obj, **metadata):
    return obj | {"metadata": obj["metadata"] | metadata}


MESSAGING, FLOWS, SOURCES = (f"{group}.knative.dev/v1" for group in ("messaging", "flows", "sources"))
ON_KAFKA = {"channelTemplate": {"apiVersion": MESSAGING, "kind": "KafkaChannel"}}
KAFKA_CLASS = {"eventing.knative.dev/broker.class": "Kafka"}
KAFKA_TEMPLATE = thing("ConfigMap", "template", data={"channel-template-spec": "apiVersion: x\nkind: KafkaChannel"})
DATABASE = marked(thing("Database", "it", "db.example/v1", spec={}), finalizers=["db.example/drop"])


@pytest.mark.parametrize(
    "obj",
    [
        marked(thing("Broker", "it", EVENTING), annotations=KAFKA_CLASS),
        thing("Broker", "it", EVENTING, status={"annotations": {"knative.dev/channelKind": "KafkaChannel"}}),
        thing("Broker", "it", EVENTING, spec={"config": {"apiVersion": "v1", "kind": "ConfigMap", "name": "template"}}),
        thing("KafkaChannel", "it", MESSAGING),
        thing("Channel", "it", MESSAGING, spec=ON_KAFKA),
        thing("Sequence", "it", FLOWS, spec=ON_KAFKA),
        thing("Parallel", "it", FLOWS, spec=ON_KAFKA),
        thing("KafkaSink", "it", EVENTING),
        thing("KafkaSource", "it", SOURCES),
        thing("PersistentVolumeClaim", "it"),
        DATABASE,
    ],
    ids=lambda obj: obj["kind"],
)
def test_what_has_state_outside_the_cluster_goes_only_if_its_kind_is_named(obj):
    (kept,) = choose_deletions([obj, KAFKA_TEMPLATE], {"it"}, prune_kinds=["Trigger"]).kept.values()

    assert kept.way_out == f"If that is meant, add {obj['kind']} to prune_kinds"
    assert deleted(choose_deletions([obj, KAFKA_TEMPLATE], {"it"}, prune_kinds=[obj["kind"].lower()])) == {"it"}


@pytest.mark.parametrize(
    "obj",
    [
        marked(DATABASE, finalizers=["foregroundDeletion"]),
        marked(thing("SinkBinding", "it", SOURCES, spec={}), finalizers=["sinkbindings.sources.knative.dev"]),
        thing("Channel", "it", MESSAGING, spec={"channelTemplate": {"kind": "InMemoryChannel"}}),
    ],
)
def test_what_lives_in_the_cluster_alone_goes(obj):
    assert deleted(choose_deletions([obj], {"it"})) == {"it"}


MARKS = [
    {"annotations": {"helm.sh/resource-policy": "keep"}},
    {"annotations": {"argocd.argoproj.io/sync-options": "ServerSideApply=true,Prune=false"}},
    {"annotations": {"argocd.argoproj.io/sync-options": "Delete=false"}},
    {"labels": {"kustomize.toolkit.fluxcd.io/prune": "disabled"}},
]


@pytest.mark.parametrize("precious", [DATABASE, *(marked(thing("Secret", "it"), **mark) for mark in MARKS)])
def test_an_owner_does_not_take_along_what_must_stay(precious):
    owned = marked(precious, ownerReferences=thing("", "", owner=GOES[0])["metadata"]["ownerReferences"])

    assert deleted(choose_deletions([*GOES, owned], {"goes", "it"})) == set()


def test_what_goes_with_its_owner_is_in_the_plan():
    (service_deletion,) = choose_deletions([*GOES, thing("Secret", "own", owner=GOES[0])], {"goes"}).deletions.values()

    assert [key.name for key in service_deletion.dependents] == ["own"]


@pytest.mark.parametrize("unreadable", [api.DEPLOYMENT, api.POD, api.CRON_JOB])
def test_an_object_stays_where_a_kind_that_could_use_it_cannot_be_listed(unreadable):
    removal = choose_deletions([*GOES, MAP], {"goes", "map"}, [unreadable])

    assert (deleted(removal), unreadable.resource in removal.kept[key_of(MAP)].cause) == ({"goes"}, True)


def test_a_service_that_was_to_be_replaced_may_be_gone_already():
    assert deleted(choose_deletions([MAP], {"map"}, replaced=[key_of(GOES[0])])) == {"map"}


# The ways in which a kind that nobody has heard of may name another object.
MENTIONS = [
    lambda name: {"spec": {"tls": [{"secretName": name}]}},
    lambda name: {"spec": {"a": {"b": [name]}}},
    lambda name: {"settings": {"from": f"shop/{name}"}},
    lambda name: {"status": {"inUse": name}},
    lambda name: {"spec": {"containers": [{"args": ["--read", name]}]}},
]


@pytest.mark.parametrize("seed", range(100))
def test_with_made_up_kinds_exactly_the_unmentioned_and_unmarked_go(seed):
    dice, all_names = random.Random(seed), [f"thing{n}" for n in range(10)]
    objects, mentions, precious = [], {}, set()
    for name in all_names:
        if dice.random() < 0.4:
            obj = thing("Secret", name)
        else:
            mentions[name] = dice.choice(all_names)
            obj = thing(f"Kind{dice.randrange(3)}", name, "made.up/v1", **dice.choice(MENTIONS)(mentions[name]))
        if dice.random() < 0.2:
            precious.add(name)
            obj = marked(obj, **dice.choice([*MARKS, *[{"finalizers": ["made.up/x"]}] * 4 * (name in mentions)]))
        objects.append(obj)
    candidates = {name for name in all_names if dice.random() < 0.8}

    staying = (set(all_names) - candidates) | precious
    while more := {mentions[name] for name in staying if name in mentions} - staying:
        staying |= more
    assert deleted(choose_deletions(objects, candidates)) == candidates - staying
