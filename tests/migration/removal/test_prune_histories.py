# SPDX-License-Identifier: GPL-3.0-or-later
"""Whatever both clusters have been through, and wherever a run is killed, only the right things are deleted."""

import random

import pytest

from tests.migration.removal.test_prune import deploy, deploy_all, drop, names_of
from tests.support import faults, modules
from tests.support.knative import image_of, side_by_side

SERVICES = [f"app{number}" for number in range(5)]
CONFIG_MAPS = [f"map{number}" for number in range(5)]


def in_use(cluster, namespace, services):
    revisions = [obj for name in services for obj in cluster.snapshot(namespace, name).revisions.values()]
    sources = [entry for obj in revisions for entry in obj["spec"]["containers"][0].get("envFrom", [])]
    return {entry["configMapRef"]["name"] for entry in sources}


@pytest.mark.parametrize("seed", [1, 2])
def test_random_histories(source, target, namespace, move, seed):
    dice = random.Random(seed)
    options = {"prune": True, "on_conflict": "replace", "on_target_changed": "keep"}
    deploy_all(source, namespace, anchor=[], **{name: dice.sample(CONFIG_MAPS, 2) for name in SERVICES})
    move.run(**options)
    theirs, story = set(), []

    for version in (2, 3):
        alive = names_of(source, namespace, "Service")
        events = {name: dice.choice(["deploy", "delete", "delete", "remake", "mend", "rest"]) for name in SERVICES}
        maps = {name: dice.sample(CONFIG_MAPS, dice.randint(0, 2)) for name in SERVICES}
        story.append((events, maps))

        def live(name, events=events, maps=maps, alive=alive, version=version):
            if events[name] == "mend" and name in alive and name not in theirs:
                theirs.add(name)
                target.deploy(namespace, name, "dev.local/hotfix:1")
            if name in alive and events[name] in ("delete", "remake", "mend"):
                revisions = source.snapshot(namespace, name).revisions
                drop(source, namespace, "Service", name)
                drop(source, namespace, "Revision", *revisions)
            if events[name] in ("deploy", "remake") and name not in theirs:
                deploy(source, namespace, name, *maps[name], version=version)

        side_by_side(live, SERVICES)
        alive = names_of(source, namespace, "Service")
        drop(
            source, namespace, "ConfigMap", *names_of(source, namespace, "ConfigMap") - in_use(source, namespace, alive)
        )
        preview = modules.succeed("kn_import", check_mode=True, **move.options(**options))

        result = move.run(expect_plan=preview["plan_id"], **options)

        assert (result["summary"], result["object_summary"]) == (preview["summary"], preview["object_summary"]), story
        assert names_of(target, namespace, "Service") == alive | theirs, story
        assert names_of(target, namespace, "ConfigMap") == in_use(target, namespace, alive | theirs), story
        assert {difference["name"] for difference in move.differences()} == theirs, story
        move.assert_settled(**options)


@pytest.mark.parametrize("job", ["prune", "absent", "replace"])
def test_a_kill_after_each_write(source, target, namespace, new_namespace, proxy, move, job):
    deploy_all(source, namespace, stays=["shared"], goes=["shared", "own"])
    # With names, only its Service ties a ConfigMap to the selection, and a kill may come between the two.
    selection = {"names": ["stays", "go*"]}
    before = move.backup(**selection)
    drop(source, namespace, "Service", "goes")
    drop(source, namespace, "Revision", "goes-00001")
    drop(source, namespace, "ConfigMap", "own")
    if job == "replace":
        deploy(source, namespace, "goes", version=2)
    options = {
        "prune": {"src": move.backup(**selection), "prune": True},
        "absent": {"src": before, "state": "absent", "names": ["goes"]},
        "replace": {"src": move.backup(**selection), "on_conflict": "replace"},
    }[job]

    def attempt(cut):
        """Each cut has a namespace of its own, so that all run at once. Returns the writes let through."""
        home, link = new_namespace(at=[]), proxy(target)
        place = {"kubeconfig": link.kubeconfig, "namespace_map": {namespace: home}}
        move.run(src=before, **place)
        link.reset()
        if cut:
            link.cut_from(cut + 1, faults.FORBIDDEN)
        modules.attempt("kn_import", **options, **place)
        writes = len([request for request in link.writes if not request.fault])
        assert names_of(target, home, "ConfigMap") >= {"shared", *(["own"] if uses_own(home) else [])}, cut
        link.reset()

        move.run(**options, **place)

        if job == "replace":
            assert [image_of(obj) for obj in target.snapshot(home, "goes").revisions.values()] == ["dev.local/goes:2"]
        else:
            assert (names_of(target, home, "Service"), names_of(target, home, "ConfigMap")) == ({"stays"}, {"shared"})
        return writes

    def uses_own(home):
        return "own" in str((target.get("Service", home, "goes") or {}).get("spec"))

    total = attempt(0)

    assert total >= 2
    assert side_by_side(attempt, range(1, total)) == list(range(1, total))
