# SPDX-License-Identifier: GPL-3.0-or-later
"""kn_import restores from each file that people have."""

import copy
import gzip
import json

import pytest

from tests.fixtures.objects import as_list, as_tar, as_yaml, velero_members
from tests.support import histories, judge, modules
from tests.support.knative import LATEST, manifest, ready, side_by_side, template, to
from tests.support.recorder import Recorder


@pytest.fixture(scope="module")
def original(source, module_namespace):
    """A Service whose first Revision was collected, so that no name comes out right by counting from 1."""
    namespace = module_namespace()
    env = [{"name": f"V{n}", "value": value} for n, value in enumerate(histories.ODD_VALUES)]
    first, second, _ = histories.deploys(source, namespace, "cart", "app", "app", "app", container={"env": env})
    source.set_traffic(namespace, "cart", to(second, 70, "stable"), to(LATEST, 30))
    source.delete("Revision", namespace, first)
    source.wait_gone("Revision", namespace, first)
    return source.snapshot(namespace, "cart")


def dumped(snapshot):
    return copy.deepcopy([*snapshot.revisions.values(), snapshot.route, snapshot.configuration, snapshot.service])


def bare(obj):
    """As kn exports it: without its namespace, owners and status."""
    meta = {field: obj["metadata"][field] for field in ("name", "labels", "annotations") if field in obj["metadata"]}
    return {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "metadata": meta, "spec": copy.deepcopy(obj["spec"])}


def kn_export(snapshot):
    spec = {"service": bare(snapshot.service), "revisions": [bare(snapshot.revisions["cart-00002"])]}
    spec["service"]["spec"]["traffic"][1]["revisionName"] = "cart-00003"
    return as_yaml({"apiVersion": "client.knative.dev/v1alpha1", "kind": "Export", "spec": spec})


def old_kn_export(snapshot):
    revisions = {"apiVersion": "v1", "kind": "RevisionList", "items": [bare(snapshot.revisions["cart-00002"])]}
    return as_yaml(bare(snapshot.service), revisions)


def kn_replay(snapshot):
    older = {"metadata": {"name": "cart-00002"}, "spec": snapshot.revisions["cart-00002"]["spec"]}
    return as_yaml(as_list([manifest("Service", "cart", {"template": older}), bare(snapshot.service)]))


def without_status(snapshot):
    return as_yaml(*({field: obj[field] for field in obj if field != "status"} for obj in dumped(snapshot)))


FILES = {
    "kubectl in PowerShell": lambda s: as_yaml(as_list(dumped(s))).replace("\n", "\r\n").encode("utf-16"),
    "kubectl, JSON, gzip": lambda s: gzip.compress(json.dumps(as_list(dumped(s))).encode()),
    "documents without status": lambda s: without_status(s).encode(),
    "Velero": lambda s: as_tar(velero_members(dumped(s))),
    "kn Export": lambda s: kn_export(s).encode(),
    "old kn export": lambda s: old_kn_export(s).encode(),
    "kn replay": lambda s: kn_replay(s).encode(),
}


def restore(target, src, namespace, **options):
    return modules.succeed(
        "kn_import", kubeconfig=target.kubeconfig, src=src, namespace_map={"*": namespace}, **options
    )


@pytest.mark.parametrize("form", FILES)
def test_another_tools_file_restores_exactly(original, target, module_namespace, tmp_path, form):
    src, namespace = tmp_path / "file", module_namespace(at=[])
    src.write_bytes(FILES[form](original))
    with Recorder(target, namespace) as recorder:
        restore(target, src, namespace)
        assert not restore(target, src, namespace)["changed"]
        judge.assert_restored(original, target, namespace, "cart", recorder=recorder)


@pytest.mark.parametrize("format", ["kn", "replay"])
def test_what_we_write_for_other_tools_restores_too(original, source, target, module_namespace, tmp_path, format):
    src, namespace, home = tmp_path / "cart.yaml", module_namespace(at=[]), original.service["metadata"]["namespace"]
    modules.succeed("kn_export", kubeconfig=source.kubeconfig, namespaces=[home], dest=src, format=format)
    # These formats name the template.
    expected = copy.deepcopy(original)
    expected.service["spec"]["template"].setdefault("metadata", {})["name"] = "cart-00003"
    expected.service["spec"]["template"]["spec"] = original.revisions["cart-00003"]["spec"]
    with Recorder(target, namespace) as recorder:
        restore(target, src, namespace)
        judge.assert_restored(expected, target, namespace, "cart", recorder=recorder)


def test_a_cloud_run_export_asks_for_a_namespace_and_then_gets_ready(target, new_namespace, tmp_path):
    src, namespace = tmp_path / "run.yaml", new_namespace(at=[])
    body = template(
        "dev.local/api:1",
        container={"ports": [{"name": "h2c", "containerPort": 9100}]},
        pod={"serviceAccountName": "api@project.iam.gserviceaccount.com", "timeoutSeconds": 3600},
        annotations={"run.googleapis.com/cpu-throttling": "false"},
    )
    src.write_text(as_yaml(manifest("Service", "api", {"template": body}, namespace="987654321098")))

    assert "namespace_map" in modules.fail("kn_import", kubeconfig=target.kubeconfig, src=src)["msg"]
    said = " ".join(restore(target, src, namespace)["warnings"])

    assert all(word in said for word in ("gserviceaccount", "timeoutSeconds", "cpu-throttling"))
    found = target.snapshot(namespace, "api")
    assert ready(found.service) and found.split == [("api-00001", 100, "")]
    (port,) = found.revisions["api-00001"]["spec"]["containers"][0]["ports"]
    assert (port["name"], port["containerPort"]) == ("h2c", 9100)


def test_traffic_to_a_revision_that_is_nowhere_is_refused_by_name(target, namespace, proxy, tmp_path):
    src, link = tmp_path / "lost.yaml", proxy(target)
    spec = {"template": template("dev.local/app:1"), "traffic": [to("lost-00004", 50), to(LATEST, 50)]}
    src.write_text(as_yaml(manifest("Service", "lost", spec, namespace=namespace)))
    assert "lost-00004" in modules.fail("kn_import", kubeconfig=link.kubeconfig, src=src)["msg"]
    assert link.writes == []


def test_a_tree_follows_the_cluster_and_restores(source, target, namespace, recorder, tmp_path):
    def export(**selection):
        options = {"kubeconfig": source.kubeconfig, "namespaces": [namespace], "dest": tmp_path, "layout": "tree"}
        changed = modules.succeed("kn_export", **options, **selection)["changed"]
        return changed, {path.name: path.stat().st_ino for path in (tmp_path / namespace).iterdir()}

    side_by_side(lambda name: histories.one_deploy(source, namespace, name), ["same", "newer", "gone"])
    export()
    (tmp_path / namespace / "notes.yaml").write_text("owner: me\n")
    changed, before = export()
    assert not changed and before.keys() == {"same.yaml", "newer.yaml", "gone.yaml", "notes.yaml"}

    source.delete("Service", namespace, "gone")
    source.deploy(namespace, "newer", "dev.local/app:2", traffic=[to("newer-00001", 40), to(LATEST, 60)])
    assert export(names=["same"]) == (False, before)
    changed, after = export()
    touched = {name: inode != before[name] for name, inode in after.items()}
    assert changed and touched == {"same.yaml": False, "newer.yaml": True, "notes.yaml": False}

    assert restore(target, tmp_path, namespace)["summary"]["created"] == 2
    for name in ("same", "newer"):
        judge.assert_restored(source, target, namespace, name, recorder=recorder, deploys=0)


def test_a_file_whose_last_deploy_failed_leaves_the_traffic_with_the_revision_that_served(target, namespace, tmp_path):
    failed = {
        "apiVersion": "serving.knative.dev/v1",
        "kind": "Service",
        "metadata": {"name": "quote", "namespace": namespace, "generation": 2},
        "spec": {"template": {"spec": {"containers": [{"image": "dev.local/app:2"}]}}},
        "status": {
            "observedGeneration": 2,
            "latestCreatedRevisionName": "quote-new",
            "latestReadyRevisionName": "quote-old",
            "conditions": [{"type": "Ready", "status": "False"}],
        },
    }
    (tmp_path / "quote.json").write_text(json.dumps(failed))
    options = {"kubeconfig": target.kubeconfig, "src": tmp_path / "quote.json"}

    refused = modules.fail("kn_import", **options)
    assert "quote-old" in refused["msg"] and "failed at the source" in json.dumps(refused)
    assert target.get("Service", namespace, "quote") is None

    target.ensure_namespace(namespace)
    target.deploy(namespace, "quote", "dev.local/app:1", "quote-old")
    modules.succeed("kn_import", **options)
    served = target.get("Route", namespace, "quote")["status"]["traffic"]
    assert [(entry["revisionName"], entry["percent"]) for entry in served] == [("quote-old", 100)]
