# SPDX-License-Identifier: GPL-3.0-or-later
"""Which Services are chosen, and what comes with them."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.selection import Selection, select
from ansible_collections.knops.knative.plugins.module_utils._core import selectors
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError
from ansible_collections.knops.knative.plugins.module_utils._kinds.pods import references

from tests.fixtures.objects import SERVING, bundle_of, config_map, deployed, pod, secret, service, shop, thing


def chosen(objects, **params):
    return select(bundle_of(objects), Selection.from_params(params))


@pytest.mark.parametrize(
    ("params", "titles"),
    [
        ({}, "lab/cart shop/cart shop/pay"),
        ({"namespaces": [" shop", ""]}, "shop/cart shop/pay"),
        ({"names": ["c*"]}, "lab/cart shop/cart"),
        ({"names": ["x*"]}, ""),
        ({"exclude": ["cart"]}, "shop/pay"),
        ({"label_selectors": ["tier in (back", "front)"]}, "shop/pay"),
        ({"query": "length(spec.traffic) > `1` && metadata.namespace == 'lab'"}, "lab/cart"),
        ({"query": "metadata.labels"}, "shop/pay"),
        ({"query": "`0`"}, "lab/cart shop/cart shop/pay"),
    ],
)
def test_each_option_selects(params, titles):
    assert [w.title for w in chosen(shop() + deployed("cart", "lab"), **params).workloads] == titles.split()


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ({"names": ["crat"]}, "No Service named crat is in the backup, which has cart, pay"),
        ({"namespaces": ["new"]}, "namespace_map restores into another namespace"),
        ({"query": "a =="}, "JMESPath"),
        ({"query": "contains(metadata.labels.tier, 'a')"}, "JMESPath"),
        ({"label_selectors": ["a: b"]}, "cannot read 'a: b'"),
    ],
)
def test_a_selection_that_cannot_be_meant_is_refused(params, said):
    with pytest.raises(KnopsError, match=said):
        chosen(shop(), **params)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        *((text, True) for text in ("a=1", "a == 1", "a", "!b", "b!=1", "a in (1, 2)", "b notin (1)", "e=", "a, !b")),
        *((text, False) for text in ("a=2", "a!=1", "b", "!a", "a notin (1)", "b in (1)", "a=", "a,b")),
    ],
)
def test_label_selectors_mean_what_they_mean_to_kubernetes(text, holds):
    parsed = selectors.parse([text])
    assert all(requirement.holds({"a": "1", "e": ""}) for requirement in parsed) == holds
    assert selectors.parse([str(requirement) for requirement in parsed]) == parsed


def test_a_service_brings_what_it_uses_and_what_points_at_it():
    assert [obj["kind"] for obj in chosen(shop(), names=["cart"]).objects] == ["ConfigMap", "Secret", "DomainMapping"]
    assert [obj["kind"] for obj in chosen(shop(), names=["pay"]).objects] == [
        "ConfigMap",
        "Secret",
        "Broker",
        "Trigger",
    ]


def test_what_only_an_old_revision_or_an_account_uses_comes_too_and_the_rest_is_counted():
    objects = deployed()
    objects[3]["spec"]["serviceAccountName"] = "run"
    account = thing("v1", "ServiceAccount", "run", imagePullSecrets=[{"name": "login"}])
    bundle = chosen([*objects, account, secret(), config_map()])
    assert [obj["kind"] for obj in bundle.objects] == ["Secret", "ServiceAccount"]
    assert bundle.warnings == ["Left out 1 object(s) that no Service uses and that point at none."]


def test_a_route_selects_its_configurations():
    route = thing(SERVING, "Route", "ab", spec={"traffic": [{"configurationName": n, "percent": 50} for n in "ab"]})
    bundle = chosen([route, *(service(name) | {"kind": "Configuration"} for name in "abc")], names=["ab"])
    assert ([workload.name for workload in bundle.workloads], bundle.objects) == (["a", "b"], [route])


def test_every_way_to_use_an_object_is_found_and_optional_only_if_always_so():
    def maybe(name):
        return {"name": name, "optional": True}

    env = [{"name": "A", "valueFrom": {"configMapKeyRef": maybe("env"), "secretKeyRef": maybe("both")}}]
    projected = [{"configMap": {"name": "kube-root-ca.crt"}}, {"secret": {"name": "projected"}}]
    volumes = [{"secret": {"secretName": "both"}}, {"projected": {"sources": projected}}]
    volumes += [{"persistentVolumeClaim": {"claimName": "disk"}}, {"configMap": maybe("volume")}]
    init = [{"envFrom": [{"configMapRef": {"name": "init"}}]}]
    spec = pod(container={"env": env}, volumes=volumes, initContainers=init, imagePullSecrets=[{"name": "pull"}])
    assert {(use.key.kind, use.key.name): use.optional for use in references(spec, "shop")} == {
        ("ConfigMap", "env"): True,
        ("ConfigMap", "volume"): True,
        ("ConfigMap", "init"): False,
        ("Secret", "both"): False,
        ("Secret", "projected"): False,
        ("Secret", "pull"): True,
        ("PersistentVolumeClaim", "disk"): False,
        ("ServiceAccount", "default"): True,
    }
