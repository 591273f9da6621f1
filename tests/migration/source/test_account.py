# SPDX-License-Identifier: GPL-3.0-or-later
"""Each object in a selected namespace is copied, or a controller makes it, or it is named."""

import random

import pytest

from tests.support import modules
from tests.support.deploying import deploy, drop
from tests.support.knative import to
from tests.support.move import outcomes, said, thing


def of(api_version, kind, name, **fields):
    return thing(kind, name, **fields) | {"apiVersion": api_version}


def not_copied(result):
    return [warning for warning in result["warnings"] if warning.startswith("Not copied")]


def test_what_stays_behind_is_named_live_and_from_a_backup_until_the_target_has_it(
    source, target, namespace, move, made_up
):
    deploy(source, namespace, "web")
    selector = {"matchLabels": {"serving.knative.dev/service": "web"}}
    budget = of("policy/v1", "PodDisruptionBudget", "web", spec={"minAvailable": 1, "selector": selector})
    for obj in (
        made_up("Gadget", "alone", spec={}),
        made_up("Gizmo", "a", spec={}),
        made_up("Gizmo", "z", spec={"for": "web"}),
        budget,
    ):
        source.create(obj, namespace)
    way_out = "To take that along, add {} to include_kinds."
    expected = [
        f"Not copied: Gizmo {namespace}/z (it names {namespace}/web), Gizmo {namespace}/a. {way_out.format('Gizmo')}",
        f"Not copied: PodDisruptionBudget {namespace}/web (it selects {namespace}/web). "
        + way_out.format("PodDisruptionBudget"),
        f"Not copied: Gadget {namespace}/alone. {way_out.format('Gadget')}",
    ]

    assessed = modules.succeed("kn_info", kubeconfig=source.kubeconfig, namespaces=[namespace])

    assert [finding["message"] for finding in assessed["findings"] if finding["code"] == "not-copied"] == expected
    assert not_copied(move.run()) == not_copied(move.run(src=move.backup())) == expected
    target.create(budget, namespace)
    assert not_copied(move.run(include_kinds=["Gadget"])) == expected[:1]


def test_what_was_left_out_on_purpose_gets_no_advice(source, namespace, move):
    deploy(source, namespace, "web")
    deploy(source, namespace, "legacy", "only-for-legacy")
    source.create(thing("ConfigMap", "stray"), namespace)

    (line,) = not_copied(move.run(exclude=["legacy"], check_mode=True))

    assert line.startswith(f"Not copied: ConfigMap {namespace}/stray. ")


@pytest.mark.parametrize("seed", range(3))
def test_no_object_is_missing_from_the_account(source, new_namespace, made_up, seed):
    dice, namespaces, expected = random.Random(seed), [new_namespace() for _ in range((1, 2, 5)[seed])], set()
    for number in range(20):
        name, namespace = f"thing{number}", dice.choice(namespaces)
        made = made_up(dice.choice(["Gadget", "Gizmo"]), name, spec={"secretName": f"thing{dice.randrange(20)}"})
        obj = dice.choice([made, made, thing("Secret", name), thing("ConfigMap", name)])
        if dice.random() < 0.2:
            owner = source.get("Namespace", None, namespace)["metadata"]
            reference = {"apiVersion": "v1", "kind": "Namespace", "name": namespace, "uid": owner["uid"]}
            obj["metadata"]["ownerReferences"] = [reference | {"controller": True}]
        else:
            expected.add((obj["kind"], namespace, name))
        source.create(obj, namespace)

    bundle = modules.succeed("kn_export", kubeconfig=source.kubeconfig, namespaces=namespaces, include_kinds=["Gizmo"])[
        "bundle"
    ]

    copied = [(obj["kind"], obj["metadata"]["namespace"], obj["metadata"]["name"]) for obj in bundle["objects"]]
    named = [(left["kind"], left["namespace"], left["name"]) for left in bundle["coverage"]["notCopied"]]
    assert sorted([*copied, *named]) == sorted(expected)


def test_many_namespaces_cost_one_list_for_each_kind(source, new_namespace, made_up, proxy):
    namespaces, link = [new_namespace() for _ in range(6)], proxy(source)

    modules.succeed("kn_export", kubeconfig=link.kubeconfig, namespaces=namespaces)

    assert sum("/gadgets" in request.path for request in link.requests) == 1


def test_what_is_needed_from_outside_the_namespace_is_named(source, target, namespace, new_namespace, move):
    rbac, elsewhere = "rbac.authorization.k8s.io", new_namespace()
    # The namespace owns the cluster-wide objects, so that they go with it.
    owner = {"apiVersion": "v1", "kind": "Namespace", "name": namespace}
    meta = {"ownerReferences": [owner | {"uid": source.get("Namespace", None, namespace)["metadata"]["uid"]}]}
    subjects = [{"kind": "ServiceAccount", "name": "runner", "namespace": namespace}]
    grant = {"roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": namespace}, "subjects": subjects}
    source.create(thing("ServiceAccount", "runner"), namespace)
    source.create(thing("ClusterRole", namespace, meta, rules=[]))
    source.create(thing("ClusterRoleBinding", namespace, meta, **grant))
    for home in (namespace, elsewhere):
        source.create(thing("RoleBinding", "reads", **grant), home)
    source.deploy(namespace, "web", "dev.local/web:1", pod={"serviceAccountName": "runner"})

    warnings = said(move.run(include_kinds=["RoleBinding"]))

    assert f"The target has no ClusterRole {namespace}, which RoleBinding {namespace}/reads needs" in warnings
    for binding in (f"ClusterRoleBinding {namespace}", f"RoleBinding {elsewhere}/reads"):
        assert f"{binding} (it gives rights to ServiceAccount {namespace}/runner). Create that at the" in warnings
    assert "add RoleBinding to include_kinds" not in warnings


def test_a_token_that_a_person_asked_for_is_made_anew(source, target, namespace, move):
    source.create(thing("ServiceAccount", "robot"), namespace)
    notes = {"annotations": {"kubernetes.io/service-account.name": "robot"}}
    token = thing("Secret", "token", notes, type="kubernetes.io/service-account-token", stringData={"token": "old"})
    source.create(token, namespace)
    source.deploy(namespace, "web", "dev.local/web:1", container={"envFrom": [{"secretRef": {"name": "token"}}]})

    result = move.run(include=["all"])

    assert outcomes(result, "objects") == dict.fromkeys(("robot", "token", namespace), "created")
    assert "data" not in target.get("Secret", namespace, "token")
    target.patch(
        "Secret", namespace, "token", {"stringData": {"token": "the target's own"}}, fieldManager="token-controller"
    )
    move.assert_settled(include=["all"], on_target_changed="fail")


def test_a_new_caller_waits_for_a_callee_that_fails(source, target, namespace, move):
    deploy(source, namespace, "ledger")
    deploy(source, namespace, "web", env=[{"name": "LEDGER", "value": f"http://ledger.{namespace}.svc"}])
    breaking = {
        "when": "metadata.name == 'ledger'",
        "merge": {"spec": {"template": {"spec": {"containers": [{"image": "dev.local/broken:1"}]}}}},
    }

    result = move.fail(patches=[breaking])

    assert f"{namespace}/web: it is held back, since it calls {namespace}/ledger" in result["msg"]
    assert target.get("Service", namespace, "web") is None


def test_the_way_round_an_old_revisions_lost_config_map_works(source, target, namespace, move):
    deploy(source, namespace, "web", "first")
    deploy(source, namespace, "web", "second", version=2)
    source.set_traffic(namespace, "web", to("web-00001", 0, "old"), to("web-00002", 100))
    drop(source, namespace, "ConfigMap", "first")

    message = move.fail()["msg"]

    assert "Only the older Revision web-00001 uses that" in message and 'setting traffic to "latest"' in message
    assert "in include" not in message
    assert outcomes(move.run(traffic="latest")) == {"web": "created"}
