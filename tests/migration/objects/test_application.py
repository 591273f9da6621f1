# SPDX-License-Identifier: GPL-3.0-or-later
"""The rest of the application: other kinds, callees, namespaces, Helm, and what stays behind."""

import json
import os
import subprocess

import pytest

from tests.cluster.programs import program
from tests.migration.preflight.test_rights import rules
from tests.support import modules
from tests.support.knative import LATEST, image_of, ready, side_by_side, split, to
from tests.support.move import outcomes, said, thing

KINDS = ["NetworkPolicy", "RoleBinding", "Deployment", "Service"]
SETTINGS = {"envFrom": [{"configMapRef": {"name": "settings"}}]}


def calling(address):
    return {"env": [{"name": "TO", "value": address}]}


@pytest.fixture
def application(source, namespace):
    """A Service behind a wall, with rights of its own and a backend."""
    labels = {"app": "redis"}
    pod = {
        "metadata": {"labels": labels},
        "spec": {"containers": [{"name": "redis", "image": "dev.local/redis", **SETTINGS}]},
    }
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "reader"}
    for obj in (
        thing("NetworkPolicy", "deny", spec={"podSelector": {}, "policyTypes": ["Egress"]}),
        thing("ServiceAccount", "runner"),
        thing("Role", "reader", rules=[{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list"]}]),
        thing(
            "RoleBinding",
            "reads",
            roleRef=role,
            subjects=[{"kind": "ServiceAccount", "name": "runner", "namespace": namespace}],
        ),
        thing("ConfigMap", "settings", data={"MODE": "a"}),
        thing("Deployment", "store", spec={"selector": {"matchLabels": labels}, "template": pod}),
        thing("v1/Service", "redis", spec={"type": "NodePort", "selector": labels, "ports": [{"port": 6379}]})
        | {"kind": "Service"},
    ):
        source.create(obj, namespace)
    source.deploy(
        namespace, "app", "dev.local/app:1", container=calling("redis:6379"), pod={"serviceAccountName": "runner"}
    )


def test_other_kinds_come_first_mapped_and_follow_the_source(
    source, target, namespace, new_namespace, application, move
):
    into = new_namespace(at=[])
    options = {"include_kinds": KINDS, "namespace_map": {namespace: into}}

    result = move.run(**options)

    assert outcomes(result, "objects") == dict.fromkeys(
        ["deny", "runner", "reader", "reads", "settings", "store", "redis", into], "created"
    )
    order = ["knative" if "knative.dev" in r.path else r.path.rpartition("/")[2] for r in move.link.writes]
    assert order.index("networkpolicies") < order.index("deployments") < order.index("knative")
    assert target.get("RoleBinding", into, "reads")["subjects"][0]["namespace"] == into
    assert "not copied" not in said(result)
    move.assert_settled(**options)

    address = target.get("v1/Service", into, "redis")["spec"]["clusterIP"]
    source.patch("v1/Service", namespace, "redis", {"spec": {"selector": {"app": "other"}}})
    assert [difference["field"] for difference in move.differences(**options)] == ["spec.selector.app"]
    assert outcomes(move.run(**options), "objects")["redis"] == "updated"
    assert target.get("v1/Service", into, "redis")["spec"]["clusterIP"] == address


def test_a_tenant_restores_them_from_a_backup_with_the_shipped_roles(
    source, target, namespace, application, tenant, move
):
    backup = move.backup(
        include_kinds=KINDS, kubeconfig=tenant(source, namespace, rules("export", suffixes=("", "-kinds")))
    )
    writer = tenant(target, namespace, rules("import", suffixes=("", "-kinds")))

    assert set(outcomes(move.run(src=backup, kubeconfig=writer), "objects").values()) == {"created"}
    assert target.get("RoleBinding", namespace, "reads") and target.get("Deployment", namespace, "store")


def test_without_them_a_warning_names_what_the_target_lacks(source, target, namespace, application, move):
    names = [f"NetworkPolicy {namespace}/deny", f"RoleBinding {namespace}/reads", f"calls redis.{namespace}"]
    exported = modules.succeed("kn_export", kubeconfig=source.kubeconfig, namespaces=[namespace])

    for result in (exported, modules.succeed("kn_import", check_mode=True, **move.options()), move.run()):
        assert [said(result).count(name) for name in names] == [1, 1, 1]
    target.create(thing("NetworkPolicy", "deny", spec={"podSelector": {}}), namespace)
    assert [name in said(move.run()) for name in names] == [False, True, True]


@pytest.mark.parametrize(("word", "message"), [("Teapot", "has no kind Teapot"), ("ClusterRole", "is in no namespace")])
def test_a_kind_that_cannot_be_taken_is_refused(move, word, message):
    assert message in move.refused(include_kinds=[word])


def test_callees_come_along_and_first_and_addresses_follow(source, target, namespace, new_namespace, move):
    other, into = new_namespace(), new_namespace(at=[])
    deploys = [
        (namespace, "web", "http://cart"),
        (namespace, "cart", f"http://ledger.{other}.svc.cluster.local"),
        (namespace, "idle", "nobody"),
        (other, "ledger", "http://audit"),
        (other, "audit", "http://ledger"),
    ]
    side_by_side(lambda d: source.deploy(d[0], d[1], "dev.local/app:1", container=calling(d[2])), deploys)
    options = {"namespaces": None, "names": [f"{namespace}/web"], "with_dependencies": True}
    options |= {"namespace_map": {other: into}, "rewrite_references": True}
    ready_by_then = []

    def note(request):
        if request.is_write and b'"web"' in request.body:
            ready_by_then.append(
                all(ready(target.get("Service", *at)) for at in ((namespace, "cart"), (into, "ledger")))
            )

    move.link.before = note
    result = move.run(**options)

    assert outcomes(result) == dict.fromkeys(["web", "cart", "ledger", "audit"], "created")
    assert set(ready_by_then) == {True}
    env = target.get("Revision", namespace, "cart-00001")["spec"]["containers"][0]["env"]
    assert env == calling(f"http://ledger.{into}.svc.cluster.local")["env"]
    move.assert_settled(**options)


def test_a_changed_setting_names_its_pods_or_restarts_them(source, target, namespace, move):
    source.create(thing("ConfigMap", "settings", data={"MODE": "a"}), namespace)
    source.deploy(namespace, "app", "dev.local/app:1", container=SETTINGS)
    source.deploy(namespace, "other", "dev.local/app:1")

    def marks():
        found = {name: target.get("Revision", namespace, f"{name}-00001") for name in ("app", "other")}
        return [name for name, obj in found.items() if "knops.knative/restarted-at" in obj["metadata"]["annotations"]]

    assert "running pods" not in said(move.run())
    source.patch("ConfigMap", namespace, "settings", {"data": {"MODE": "b"}})
    assert f"Revision {namespace}/app-00001 would keep" in said(
        modules.succeed("kn_import", check_mode=True, **move.options())
    )
    assert f"The running pods of Revision {namespace}/app-00001 keep" in said(move.run())
    assert marks() == []

    source.patch("ConfigMap", namespace, "settings", {"data": {"MODE": "c"}})
    assert "running pods" not in said(move.run(restart_pods=True))
    assert marks() == ["app"]
    move.assert_settled(restart_pods=True)


def test_a_new_namespace_gets_its_authors_settings_and_an_old_one_a_warning(
    source, target, namespace, new_namespace, move
):
    annotations = {"linkerd.io/inject": "enabled", "openshift.io/sa.scc.uid-range": "1000/10"}
    source.patch("Namespace", None, namespace, {"metadata": {"annotations": annotations}})
    source.deploy(namespace, "app", "dev.local/app:1")
    old = new_namespace(at=[target])

    move.run(src=move.backup())

    assert target.get("Namespace", None, namespace)["metadata"]["annotations"] == {"linkerd.io/inject": "enabled"}
    assert f"Namespace {old} exists at the target without linkerd.io/inject" in said(
        move.run(namespace_map={namespace: old})
    )


def test_a_service_that_is_broken_at_the_source_is_named_so(source, namespace, move):
    source.deploy(namespace, "app", "dev.local/app:1")
    source.deploy(namespace, "app", "dev.local/broken:2")

    for result in (modules.succeed("kn_import", check_mode=True, **move.options()), move.run()):
        assert f"{namespace}/app is not Ready at the source (ProgressDeadlineExceeded)" in said(result)


def test_a_pull_secret_that_is_nowhere_only_warns(source, namespace, move):
    source.deploy(namespace, "app", "dev.local/app:1", pod={"imagePullSecrets": [{"name": "gone"}]})

    result = move.run(include=["all"])

    assert outcomes(result) == {"app": "created"} and f"Secret {namespace}/gone" in said(result)


def test_a_revision_that_is_never_to_be_collected_is_exported(source, namespace):
    source.deploy(namespace, "app", "dev.local/app:1", annotations={"serving.knative.dev/no-gc": "true"})
    for version in (2, 3):
        source.deploy(namespace, "app", f"dev.local/app:{version}")

    result = modules.succeed("kn_export", kubeconfig=source.kubeconfig, names=[f"{namespace}/app"])

    assert [revision["name"] for revision in result["bundle"]["services"][0]["revisions"]] == ["app-00001", "app-00003"]


def test_traffic_latest_promotes_the_code_without_the_split(source, target, namespace, move):
    source.deploy(namespace, "app", "dev.local/app:1")
    source.deploy(namespace, "app", "dev.local/app:2", traffic=[to("app-00001", 90), to(LATEST, 10, "canary")])
    source.deploy(namespace, "app", "dev.local/broken:3")

    move.run(traffic="latest")

    found = target.snapshot(namespace, "app")
    assert (found.split, list(found.revisions)) == ([("app-00002", 100, "")], ["app-00002"])
    move.assert_settled(traffic="latest")
    source.deploy(namespace, "app", "dev.local/app:4")
    move.run(traffic="latest")
    assert target.snapshot(namespace, "app").split == [("app-00004", 100, "")]


CHART = """\
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: {{ .Values.name | default "app" }}
  namespace: {{ .Release.Namespace }}
spec:
  template:
    spec:
      containers:
        - image: dev.local/app:{{ .Values.tag }}
"""


def test_helm_goes_on_with_its_release_in_the_new_namespace(source, target, namespace, new_namespace, move, tmp_path):
    chart, into = tmp_path / "store", new_namespace(at=[])
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("{apiVersion: v2, name: store, version: 1.0.0}")
    (chart / "templates/app.yaml").write_text(CHART)

    def helm(cluster, where, *words):
        command = [program("helm"), "--kubeconfig", cluster.kubeconfig, "--namespace", where, *words]
        home = {f"HELM_{part}_HOME": str(tmp_path) for part in ("CACHE", "CONFIG", "DATA")}
        ended = subprocess.run(command, capture_output=True, text=True, env=os.environ | home, check=False)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout

    def served():
        ((revision, _percent, _tag),) = split(target.settle(into, "web"))
        return image_of(target.get("Revision", into, revision))

    for tag in (1, 2):
        helm(source, namespace, "upgrade", "--install", "store", chart, "--set", f"tag={tag}")
        source.settle(namespace, "app")
    options = {
        "namespace_map": {namespace: into},
        "name_map": {"app": "web"},
        "image_map": {"dev.local/app": "dev.local/moved"},
    }
    assert "the record of its release store stays behind" in said(
        modules.succeed("kn_import", check_mode=True, **move.options(**options))
    )

    assert "Helm" not in said(move.run(include=["secrets"], **options))
    move.assert_settled(include=["secrets"], **options)

    helm(target, into, "upgrade", "store", chart, "--set", "tag=3,name=web")
    assert served() == "dev.local/app:3"
    helm(target, into, "rollback", "store", "1")
    assert (served(), target.get("Service", into, "app")) == ("dev.local/moved:1", None)
    assert [entry["revision"] for entry in json.loads(helm(target, into, "history", "store", "-o", "json"))] == [
        1,
        2,
        3,
        4,
    ]
    assert target.get("Namespace", None, namespace) is None
