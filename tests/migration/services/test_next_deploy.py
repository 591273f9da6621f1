# SPDX-License-Identifier: GPL-3.0-or-later
"""Whatever deployed an object at the source has the same effect at the target."""

import json

import pytest

from tests.shop import CARD_KEY, secret_forms
from tests.support import faults, judge, modules, tools
from tests.support.knative import image_of, manifest, side_by_side, split, template, to
from tests.support.move import outcomes, thing

USES = {"envFrom": [{"configMapRef": {"name": "settings"}}, {"secretRef": {"name": "login"}}]}
PINNED = [to("app-00001", 100)]
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def release(version, traffic=None, keys="A"):
    """What a team keeps in git."""
    spec = {"template": template(f"dev.local/app:{version}", container=USES)} | (
        {"traffic": traffic} if traffic else {}
    )
    return [
        thing("ConfigMap", "settings", data=dict.fromkeys(keys, str(version))),
        thing("Secret", "login", stringData={"KEY": f"{CARD_KEY}{version}"}),
        manifest("Service", "app", spec),
    ]


def deploy(tool, cluster, namespace, objects):
    tool(cluster, namespace, objects)
    return cluster.settle(namespace, "app")


def assert_next_deploy_lands(tool, cluster, namespace):
    service = deploy(tool, cluster, namespace, release(9))
    served = [(image_of(cluster.get("Revision", namespace, name)), percent) for name, percent, _ in split(service)]
    assert served == [("dev.local/app:9", 100)]
    assert cluster.get("ConfigMap", namespace, "settings")["data"] == {"A": "9"}


@pytest.mark.parametrize("tool", tools.ALL)
@pytest.mark.parametrize("way", ["live, then a re-sync", "backup, with maps and patches"])
def test_the_teams_own_tool_deploys_at_the_target(source, target, namespace, new_namespace, move, tool, way):
    deploy(tool, source, namespace, release(1))
    into, options = namespace, {"include": ["all"]}
    if way.startswith("live"):
        move.run(**options)
    deploy(tool, source, namespace, release(2, PINNED, keys="AB"))
    if way.startswith("backup"):
        into, backup = new_namespace(at=[]), move.backup(plaintext_secrets=True, **options)
        assert move.backup(plaintext_secrets=True, **options).read_bytes() == backup.read_bytes()
        patches = [{"merge": {"spec": {"template": {"spec": {"timeoutSeconds": 45}}}}}]
        maps = {"namespace_map": {namespace: into}, "image_map": {"dev.local/app": "dev.local/moved"}}
        options = {"src": backup, "patches": patches, **maps}

    move.run(**options)
    move.assert_settled(**options)

    metadata = json.dumps(target.get("Secret", into, "login")["metadata"])
    assert [form for form in secret_forms() if form in metadata] == []
    assert_next_deploy_lands(tool, source, namespace)
    assert_next_deploy_lands(tool, target, into)


@pytest.mark.parametrize("tool", tools.ALL)
def test_the_judge_deploys_with_the_same_tool(source, namespace, move, tool):
    for version, traffic in ((1, {}), (2, {"traffic": PINNED})):
        spec = {"template": template(f"dev.local/app:{version}"), **traffic}
        deploy(tool, source, namespace, [manifest("Service", "app", spec)])

    result = move.run()

    assert tools.that_deployed(source.get("Service", namespace, "app")) is tool
    assert any("Helm" in text for text in result["warnings"]) == (tool is tools.helm_upgrade)
    move.assert_restored()


def as_the_first_release_left_it(target, namespace, kind, name):
    """No origin, no last-applied annotation, and every field ours."""
    found = target.get(kind, namespace, name)["metadata"]
    fields = next(entry for entry in found["managedFields"] if entry["manager"].startswith("kubectl"))
    annotations = {LAST_APPLIED: None, "knops.knative/applied": "{}"}
    target.patch(kind, namespace, name, {"metadata": {"labels": None, "annotations": annotations}})
    ours = fields | {"manager": "knops.knative", "operation": "Update", "time": found["creationTimestamp"]}
    target.patch(kind, namespace, name, {"metadata": {"managedFields": [ours]}})


@pytest.mark.parametrize("tool", [tools.kubectl_apply, tools.server_side_apply])
def test_a_resync_mends_what_the_first_release_restored(source, target, namespace, move, tool):
    deploy(tool, source, namespace, release(1))
    deploy(tool, source, namespace, release(2, PINNED, keys="AB"))
    move.run(include=["all"])
    for kind, name in (("Service", "app"), ("ConfigMap", "settings"), ("Secret", "login")):
        as_the_first_release_left_it(target, namespace, kind, name)
    before = target.snapshot(namespace, "app").revisions

    result = move.run(include=["all"], on_target_changed="fail")

    assert outcomes(result) | outcomes(result, "objects") == dict.fromkeys(["app", "settings", "login"], "updated")
    after = target.snapshot(namespace, "app")
    assert after.service["metadata"]["labels"] == {"knops.knative/origin": "default"}
    for name, revision in after.revisions.items():
        assert revision["metadata"]["labels"] == before[name]["metadata"]["labels"]
    move.assert_settled(include=["all"])
    assert_next_deploy_lands(tool, target, namespace)


def test_a_kill_after_each_write_loses_no_field_manager(source, target, namespace, new_namespace, proxy, move):
    deploy(tools.server_side_apply, source, namespace, release(1))
    deploy(tools.server_side_apply, source, namespace, release(2, PINNED, keys="AB"))
    backup = move.backup(include=["all"], plaintext_secrets=True)

    def attempt(cut):
        into, link = new_namespace(at=[target]), proxy(target)
        options = {"kubeconfig": link.kubeconfig, "src": backup, "namespace_map": {namespace: into}}
        if cut:
            link.cut_from(cut + 1, faults.FORBIDDEN)
        modules.attempt("kn_import", **options)
        writes = len(link.writes)
        link.reset()
        move.run(on_target_changed="fail", **options)
        for kind, name in (("Service", "app"), ("ConfigMap", "settings"), ("Secret", "login")):
            managers = [entry["manager"] for entry in target.get(kind, into, name)["metadata"]["managedFields"]]
            assert ("kubectl" in managers, "knops.knative" in managers) == (True, False), (cut, kind)
        return writes

    total = attempt(0)
    assert total >= 10
    side_by_side(attempt, range(1, total), workers=6)


def test_a_failed_resync_leaves_the_next_deploy_working(source, target, namespace, move):
    spec = {"template": template("dev.local/app:1")}
    deploy(tools.server_side_apply, source, namespace, [manifest("Service", "app", spec)])
    move.run()
    spec = {"template": template("dev.local/new:2")}
    deploy(tools.server_side_apply, source, namespace, [manifest("Service", "app", spec)])

    move.fail(image_map={"dev.local/new": "dev.local/broken"})

    assert judge.tool_fault(tools.server_side_apply, target, namespace, "app") is None
