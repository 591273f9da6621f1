# SPDX-License-Identifier: GPL-3.0-or-later
"""What a run cannot be sure of, it does not delete."""

import threading

import pytest

from tests.support import faults, modules
from tests.support.deploying import deploy, deploy_all, drop, names_of
from tests.support.knative import side_by_side
from tests.support.move import outcomes, said, thing

GADGET = "made-up.example/v1/Gadget"


def test_a_kind_with_a_finalizer_stays_with_what_it_names_until_prune_kinds_has_it(
    source, target, namespace, move, made_up
):
    options = {"include": ["all"], "include_kinds": ["Gadget"]}
    source.create(made_up("Gadget", "db", spec={"login": "password"}), namespace)
    for name in ("password", "certificate", "of-pod", "marked", "unused"):
        notes = {"helm.sh/resource-policy": "keep"} if name == "marked" else {}
        source.create(thing("Secret", name, {"annotations": notes}, stringData={"a": "b"}), namespace)
    used = [{"secretRef": {"name": secret["metadata"]["name"]}} for secret in source.list("Secret", namespace)]
    source.deploy(namespace, "app", "dev.local/app:1", container={"envFrom": used})
    move.run(**options)
    target.patch(GADGET, namespace, "db", {"metadata": {"finalizers": ["made-up.example/drop"]}})
    ingress = {"tls": [{"secretName": "certificate"}], "rules": [{"host": "shop.example.com"}]}
    target.create(thing("Ingress", "front", spec=ingress) | {"apiVersion": "networking.k8s.io/v1"}, namespace)
    pod = {"containers": [{"name": "a", "image": "a", "envFrom": [{"secretRef": {"name": "of-pod"}}]}]}
    target.create(thing("Pod", "bare", spec=pod), namespace)

    result = move.run(state="absent", **options)

    kept = {"db", "password", "certificate", "of-pod", "marked"}
    assert outcomes(result, "objects") == dict.fromkeys(kept, "kept") | {"unused": "pruned"}
    assert "add Gadget to prune_kinds" in said(result) and "marked helm.sh/resource-policy: keep" in said(result)
    result = move.run(state="absent", prune_kinds=["Gadget"], **options)
    assert [name for name, outcome in outcomes(result, "objects").items() if outcome == "pruned"] == ["password", "db"]
    target.patch(GADGET, namespace, "db", {"metadata": {"finalizers": None}})


def test_of_two_namespaces_that_became_one_each_prunes_only_its_own(source, target, namespace, new_namespace, move):
    other = new_namespace()
    deploy_all(source, namespace, stays=[], goes=[])
    deploy(source, other, "theirs", "their-map")
    move.run(namespaces=[namespace, other], namespace_map={other: namespace})
    drop(source, namespace, "Service", "goes")

    move.run(prune=True)

    assert names_of(target, namespace, "Service") == {"stays", "theirs"}
    assert names_of(target, namespace, "ConfigMap") == {"their-map"}
    assert move.differences() == []


def test_one_source_does_not_prune_what_another_cluster_brought(source, target, namespace, new_namespace, move):
    home = new_namespace(at=[])
    target.ensure_namespace(namespace)
    deploy(source, namespace, "first")
    deploy(target, namespace, "second")
    options = {"namespace_map": {namespace: home}, "prune": True}
    move.run(**options)

    result = move.run(source={"kubeconfig": target.kubeconfig}, **options)

    assert names_of(target, home, "Service") == {"first", "second"}
    assert f"another cluster than this source brought it: Service {home}/first" in said(result)


def made_again(source, namespace, config_map):
    drop(source, namespace, "Service", "app")
    drop(source, namespace, "ConfigMap", *names_of(source, namespace, "ConfigMap"))
    deploy(source, namespace, "app", config_map, version=2)


def test_a_service_that_was_made_private_at_the_target_is_not_replaced(source, target, namespace, move):
    deploy(source, namespace, "app", "old")
    move.run()
    target.patch(
        "Service", namespace, "app", {"metadata": {"labels": {"networking.knative.dev/visibility": "cluster-local"}}}
    )
    made_again(source, namespace, "new")

    result = move.fail(on_conflict="replace")

    assert "its new copy would be public" in said(result)
    assert not result["changed"]


def test_after_a_killed_replacement_the_next_run_prunes_what_the_old_service_used(
    source, target, namespace, move, proxy
):
    options = {"on_conflict": "replace", "prune": True, "names": ["app"]}
    deploy(source, namespace, "app", "old")
    move.run()
    made_again(source, namespace, "new")
    link = proxy(target)
    link.after = lambda request: (
        request in link.writes and request.method == "DELETE" and link.cut_from(len(link.writes) + 1, faults.FORBIDDEN)
    )
    move.fail(kubeconfig=link.kubeconfig, **options)

    move.run(**options)

    assert names_of(target, namespace, "ConfigMap") == {"new"}


@pytest.mark.parametrize("replaces", [False, True])
def test_another_sync_may_do_the_work_at_any_moment(source, target, namespace, move, proxy, replaces):
    """The second sync runs whole, while the first one is finding out what to delete."""
    options = {"on_conflict": "replace", "prune": True, "names": ["a*", "goes*"]}
    deploy_all(source, namespace, app=["old"], goes=["own"])
    move.run()
    drop(source, namespace, "Service", "goes")
    drop(source, namespace, "ConfigMap", "own")
    if replaces:
        made_again(source, namespace, "new")
    link, once, done = proxy(target), threading.Lock(), []

    def overtake(request):
        if "knops.knative/origin" in str(request.query) and request.path.endswith("/configmaps"):
            with once:
                done or done.append(move.run(**options))

    link.before = overtake
    result = modules.attempt("kn_import", **move.options(kubeconfig=link.kubeconfig, **options))

    assert done
    assert "Run again" in result["msg"] if replaces and result.get("failed") else not result.get("failed")
    assert names_of(target, namespace, "Service") == {"app"}
    move.assert_settled(**options)


@pytest.mark.parametrize("seed", range(2))
def test_two_syncs_at_once_agree(source, target, namespace, move, proxy, seed):
    deploy_all(source, namespace, stays=["shared"], goes=["shared", "own"])
    move.run()
    drop(source, namespace, "Service", "goes")
    drop(source, namespace, "ConfigMap", "own")
    deploy(source, namespace, "added", "fresh")
    links = [proxy(target, latency=latency) for latency in (0, 0.02 * seed)]

    results = side_by_side(lambda link: move.run(kubeconfig=link.kubeconfig, prune=True, verify=False), links)

    assert {"kept", "failed"}.isdisjoint(entry["outcome"] for r in results for entry in (*r["services"], *r["objects"]))
    assert names_of(target, namespace, "ConfigMap") == {"shared", "fresh"}
    move.assert_settled(prune=True)


def test_the_plan_id_covers_what_goes_with_its_owner(source, target, namespace, move):
    deploy(source, namespace, "app")
    move.run()
    approved = move.run(state="absent", check_mode=True)["plan_id"]
    meta = target.get("Service", namespace, "app")["metadata"]
    owner = {"apiVersion": "serving.knative.dev/v1", "kind": "Service", "name": "app", "uid": meta["uid"]}
    target.create(thing("ConfigMap", "theirs", {"ownerReferences": [owner]}), namespace)

    preview = move.run(state="absent", check_mode=True)

    assert preview["services"][0]["changes"] == [f"delete Service app, with app-00001, ConfigMap {namespace}/theirs"]
    assert "not the approved one" in move.refused(state="absent", expect_plan=approved)
