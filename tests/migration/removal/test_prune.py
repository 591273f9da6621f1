# SPDX-License-Identifier: GPL-3.0-or-later
"""prune, "state: absent" and "on_conflict: replace" delete what they should, and nothing else."""

from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest
import yaml
from ansible_collections.knops.knative.plugins.module_utils._restore.target import target as reading

from tests.support import modules
from tests.support.deploying import deploy, deploy_all, drop, names_of
from tests.support.knative import condition
from tests.support.move import outcomes, thing

RBAC = Path(__file__).parents[3] / "rbac"


def deletions(move):
    return [request for request in move.link.writes if request.method == "DELETE"]


def test_what_the_source_no_longer_has_is_reported_previewed_and_pruned(source, target, namespace, move):
    deploy_all(source, namespace, stays=["shared"], goes=["shared", "own", "borrowed", "unused"])
    move.run()
    deploy(target, namespace, "theirs", "borrowed")
    drop(source, namespace, "Service", "goes")
    drop(source, namespace, "ConfigMap", "own", "borrowed")
    uids = {
        target.get(*what)["metadata"]["uid"]
        for what in [("Service", namespace, "goes"), ("ConfigMap", namespace, "own")]
    }

    verdict = modules.fail("kn_verify", **move.options())
    assert outcomes(verdict) == {"stays": "matches", "goes": "differs"}
    assert [(d["name"], d["expected"], d["found"]) for d in verdict["differences"]] == [
        ("goes", False, True),
        ("own", False, True),
    ]
    assert "the source no longer has it" in verdict["msg"]
    assert move.differences(origin="another") == []
    assert "Set prune" in " ".join(move.assert_settled()["warnings"])
    move.assert_settled(prune=True, origin="default", names=["stays"])
    assert "set max_prune to 1" in move.refused(prune=True, max_prune=0)

    preview = modules.succeed("kn_import", check_mode=True, diff=True, **move.options(prune=True))
    assert (preview["changed"], move.link.writes) == (True, [])
    assert "delete Service goes, with goes-00001" in preview["diff"]["prepared"]
    result = move.run(prune=True, expect_plan=preview["plan_id"])

    for seen in (preview, result):
        assert outcomes(seen) == {"stays": "unchanged", "goes": "pruned"}
        assert outcomes(seen, "objects") == {"shared": "unchanged", "own": "pruned", "borrowed": "kept"}
        assert (seen["summary"]["pruned"], seen["object_summary"]["pruned"]) == (1, 1)
    assert {request.json["preconditions"]["uid"] for request in deletions(move)} == uids
    assert names_of(target, namespace, "Service") == {"stays", "theirs"}
    assert names_of(target, namespace, "ConfigMap") == {"shared", "borrowed", "unused"}
    assert move.differences() == []
    move.assert_settled(prune=True)


def test_a_read_that_proves_nothing_prunes_nothing(source, target, namespace, move):
    deploy_all(source, namespace, stays=[], goes=[])
    move.run()
    narrow = move.backup(names=["stays"])
    drop(source, namespace, "Service", "goes")
    whole, foreign = move.backup(), move.backup(format="kn")
    partial = move.folder / "partial.yaml"
    document = yaml.safe_load(whole.read_text())
    document["coverage"]["unread"] = ["triggers.eventing.knative.dev"]
    partial.write_text(yaml.safe_dump(document, sort_keys=False))
    drop(source, namespace, "Service", "stays")

    for options, why in [
        ({}, "no Service of the source"),
        ({"src": foreign}, "does not say"),
        ({"src": partial}, "in part"),
    ]:
        assert why in " ".join(move.run(prune=True, **options)["warnings"])
    move.run(src=narrow, prune=True)
    move.run(src=whole, prune=True, exclude=["goes"])

    assert deletions(move) == []
    assert outcomes(move.run(src=whole, prune=True))["goes"] == "pruned"
    assert names_of(target, namespace, "Service") == {"stays"}


def test_what_was_changed_at_the_target_stays_with_all_that_it_uses(source, target, namespace, move):
    deploy_all(source, namespace, stays=[], mended=["of-mended"], raced=["of-raced"], goes=["edited"])
    move.run()
    drop(source, namespace, "Service", "mended", "raced", "goes")
    drop(source, namespace, "ConfigMap", "of-mended", "of-raced", "edited")
    deploy(target, namespace, "mended", "of-mended", version=2)
    target.patch("ConfigMap", namespace, "edited", {"data": {"of": "somebody"}})

    def deploy_just_before(request):
        if request.is_write and request.path.endswith("/services/raced"):
            deploy(target, namespace, "raced", "of-raced", version=2)

    move.link.before = deploy_just_before
    result = move.run(prune=True)

    assert outcomes(result) == {"stays": "unchanged", "mended": "kept", "raced": "kept", "goes": "pruned"}
    assert names_of(target, namespace, "Service") == {"stays", "mended", "raced"}
    assert names_of(target, namespace, "ConfigMap") == {"of-mended", "of-raced", "edited"}
    warned = {text.partition(" is not deleted")[0] for text in result["warnings"] if " is not deleted" in text}
    assert {title.rpartition("/")[2] for title in warned} == {"mended", "edited", "raced", "of-raced"}
    assert "somebody has changed it" in move.refused(prune=True, on_target_changed="fail")


def test_a_wave_is_taken_back(source, target, namespace, move):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    source.create(thing("PersistentVolumeClaim", "data", spec=claim), namespace)
    deploy_all(source, namespace, first=["shared"], second=["shared", "own"], theirs=[])
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": "data", "readOnly": True}}
    container = {"volumeMounts": [{"name": "data", "mountPath": "/data", "readOnly": True}]}
    source.deploy(namespace, "third", "dev.local/third:1", container=container, pod={"volumes": [volume]})
    trigger = {"broker": "default", "subscriber": {"uri": f"http://second.{namespace}.svc.cluster.local"}}
    source.create(thing("Trigger", "orders", spec=trigger), namespace)
    backup = move.backup(include=["all"], plaintext_secrets=True)
    move.run(src=backup, exclude=["theirs"], wait_timeout=60)
    move.run(src=backup, names=["theirs"], origin="another")
    wave = {"src": backup, "names": ["second", "third", "theirs"], "state": "absent"}
    move.link.reset()

    preview = modules.succeed("kn_import", check_mode=True, **move.options(**wave))
    result = move.run(expect_plan=preview["plan_id"], **wave)

    for seen in (preview, result):
        assert outcomes(seen) == {"second": "pruned", "third": "pruned", "theirs": "skipped"}
        assert outcomes(seen, "objects") == {"shared": "kept", "own": "pruned", "data": "kept", "orders": "pruned"}
    order = [request.path.rpartition("/")[2] for request in deletions(move)]
    assert order.index("orders") < order.index("second") < order.index("own")
    assert names_of(target, namespace, "Service") == {"first", "theirs"}
    assert names_of(target, namespace, "PersistentVolumeClaim") == {"data"}
    move.assert_settled(**wave)
    assert "same cluster" in move.fail(state="absent", kubeconfig=source.kubeconfig)["msg"]


def test_a_service_that_was_made_again_is_replaced(source, target, namespace, move):
    deploy_all(source, namespace, app=["old"], other=[])
    move.run()
    before = target.get("Service", namespace, "other")["metadata"]["uid"]
    drop(source, namespace, "Service", "app")
    drop(source, namespace, "ConfigMap", "old")
    source.wait_gone("Revision", namespace, "app-00001")
    deploy(source, namespace, "app", "new", version=7)
    options = {"on_conflict": "replace", "prune": True}

    assert "app-00001" in move.refused(origin="another", **options)
    assert "max_prune is 0" in move.refused(max_prune=0, **options)
    preview = modules.succeed("kn_import", check_mode=True, **move.options(**options))
    result = move.run(expect_plan=preview["plan_id"], **options)

    for seen in (preview, result):
        assert outcomes(seen) == {"app": "updated", "other": "unchanged"}
        assert outcomes(seen, "objects") == {"new": "created", "old": "pruned"}
        assert seen["services"][0]["changes"][0] == "delete Service app, with app-00001"
    assert target.get("Service", namespace, "other")["metadata"]["uid"] == before
    move.assert_settled(**options)
    move.assert_restored(recorder=None)


@pytest.mark.parametrize(("kind", "name"), [("Revision", "app-00001"), ("v1/Service", "app")])
def test_a_replaced_service_outwaits_the_garbage_collector(source, target, namespace, move, monkeypatch, kind, name):
    """It does not serve meanwhile, so only wait_timeout may end that wait."""
    deploy(source, namespace, "app")
    move.run()
    drop(source, namespace, "Service", "app")
    source.wait_gone("Revision", namespace, "app-00001")
    deploy(source, namespace, "app", version=7)
    target.patch(kind, namespace, name, {"metadata": {"finalizers": ["tests.example/behind"]}})
    monkeypatch.setattr(reading, "_DELETION_SECONDS", 0)

    with ThreadPoolExecutor() as pool:
        run = pool.submit(move.run, on_conflict="replace")
        try:
            target.wait(kind, namespace, name, lambda obj: "deletionTimestamp" in obj["metadata"])
            if kind == "v1/Service":
                target.wait("Route", namespace, "app", lambda route: condition(route).get("reason") == "NotOwned")
            # Long enough for the import to have seen it too.
            wait([run], timeout=1)
        finally:
            target.patch(kind, namespace, name, {"metadata": {"finalizers": None}})

    assert outcomes(run.result()) == {"app": "updated"}
    move.assert_restored(recorder=None)


def test_a_hotfix_is_not_replaced(source, target, namespace, move):
    deploy(source, namespace, "app")
    move.run()
    deploy(target, namespace, "app", version=9)
    deploy(source, namespace, "app", version=2)

    result = move.fail(on_conflict="replace")

    assert "is not replaced" in " ".join(result["warnings"])
    assert deletions(move) == []


def test_the_rights_to_delete_are_checked_before_any_write(source, target, namespace, move, tenant):
    roles = {
        role["metadata"]["name"]: role["rules"]
        for role in yaml.safe_load_all((RBAC / "import.yaml").read_text())
        if role["kind"] == "Role"
    }
    deploy_all(source, namespace, stays=[], goes=["own"])
    move.run()
    drop(source, namespace, "Service", "goes")
    drop(source, namespace, "ConfigMap", "own")
    deploy(source, namespace, "stays", version=2)

    result = move.fail(prune=True, kubeconfig=tenant(target, namespace, roles["knops-import"]))

    # Without the right to see its users, the ConfigMap would stay.
    assert "delete services.serving.knative.dev" in result["msg"]
    assert not result["changed"]
    move.run(prune=True, kubeconfig=tenant(target, namespace, roles["knops-import"] + roles["knops-prune"]))
    assert (names_of(target, namespace, "Service"), names_of(target, namespace, "ConfigMap")) == ({"stays"}, set())
