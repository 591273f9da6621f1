"""Every kind of source arrives right: through a backup file, and straight across with migrate.yml."""

import re
from dataclasses import dataclass

import pytest

from tests.cluster.api import Api
from tests.support import histories, judge, modules, playbook
from tests.support.knative import KNATIVE, ready, side_by_side, split, to, urls
from tests.support.proxy import Proxy
from tests.support.recorder import Recorder

HISTORIES = {
    "named": histories.named_split,
    "generated": histories.generated_split,
    "canary": histories.slow_canary,
    "failing": histories.broken_newest,
    "tagged": histories.tagged_old,
    "thrice": histories.three_deploys,
    "once": histories.one_deploy,
    "aged": histories.generation_200,
    "inner": histories.cluster_local,
    "partly-private": histories.private_tag,
    "long-" + "n" * 58: histories.generated_split,
    "odd": histories.odd_spec,
}
NAMES = [*HISTORIES, "moved-tag"]


@dataclass
class Source:
    namespace: str
    snapshots: dict


@dataclass
class Move:
    """What a preview, a first and a second run did. Each of `runs` is (result, writes)."""

    namespace: str
    runs: dict
    snapshots: dict
    recorder: Recorder

    def entry(self, name):
        return next(entry for entry in self.runs["first"][0]["services"] if entry["name"] == name)


@pytest.fixture(scope="module")
def originals(source, module_namespace, cluster_settings, request):
    namespace, wanted = module_namespace(), dict(HISTORIES)
    if "TEST_REGISTRY" in cluster_settings:
        wanted["moved-tag"] = histories.moved_tag(request.getfixturevalue("registry"))
    side_by_side(lambda name: wanted[name](source, namespace, name), wanted)
    return Source(namespace, source.snapshots(namespace))


def move(target, namespace, folder, run):
    """run(kubeconfig, check) restores into the namespace."""
    runs = {}
    with Proxy(Api(target.kubeconfig), folder) as link, Recorder(target, namespace) as recorder:
        for name in ("preview", "first", "second"):
            link.reset()
            runs[name] = run(link.kubeconfig, name == "preview"), link.writes
            if name == "first":
                # Not settled first: when the run ends, all must be in place.
                snapshots = target.snapshots(namespace)
    return Move(namespace, runs, snapshots, recorder)


@pytest.fixture(scope="module")
def by_file(source, target, originals, module_namespace, tmp_path_factory):
    folder, namespace = tmp_path_factory.mktemp("by-file"), module_namespace(at=[])
    backup = folder / "backup.yaml"
    modules.succeed("kn_export", kubeconfig=source.kubeconfig, namespaces=[originals.namespace], dest=backup)

    def run(kubeconfig, check):
        mapping = {originals.namespace: namespace}
        return modules.succeed("kn_import", check_mode=check, kubeconfig=kubeconfig, src=backup, namespace_map=mapping)

    return move(target, namespace, folder, run)


@pytest.fixture(scope="module")
def by_playbook(source, target, originals, tmp_path_factory):
    folder = tmp_path_factory.mktemp("by-playbook")
    with Proxy(Api(source.kubeconfig), folder) as source_link:

        def run(kubeconfig, check):
            return playbook.succeed(
                "migrate.yml",
                *(["--check"] if check else []),
                migrate_source_kubeconfig=source_link.kubeconfig,
                migrate_target_kubeconfig=kubeconfig,
                migrate_namespaces=originals.namespace,
            )

        done = move(target, originals.namespace, folder, run)
    assert source_link.requests
    assert source_link.writes == []
    return done


@pytest.fixture(params=["by_file", "by_playbook"])
def moved(request, module_namespace):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("name", NAMES, ids=lambda name: name[:14])
def test_it_arrives_exactly(originals, moved, name, request):
    if name == "moved-tag":
        request.getfixturevalue("registry")
    assert judge.faults(originals.snapshots[name], moved.snapshots[name], recorder=moved.recorder) == {}


def test_only_the_first_run_writes(moved):
    assert {name: bool(writes) for name, (_, writes) in moved.runs.items()} == {
        "preview": False,
        "first": True,
        "second": False,
    }


def test_the_results_count_each_service(originals, by_file):
    count, nothing = len(originals.snapshots), {"created": 0, "updated": 0, "unchanged": 0, "skipped": 0, "failed": 0}
    assert {name: (result["changed"], result["summary"]) for name, (result, _) in by_file.runs.items()} == {
        "preview": (True, nothing | {"created": count}),
        "first": (True, nothing | {"created": count}),
        "second": (False, nothing | {"unchanged": count}),
    }


def test_the_results_say_what_the_target_serves(originals, by_file):
    for name, found in by_file.snapshots.items():
        entry = by_file.entry(name)
        assert (entry["namespace"], entry["outcome"], entry["renamed"]) == (by_file.namespace, "created", {})
        assert (entry["url"], entry["source_url"]) == (urls(found.route)[""], urls(originals.snapshots[name].route)[""])
        assert sorted(entry["revisions"]) == sorted(found.revisions)
        assert sorted((t["revision"], t["percent"], t["tag"] or "") for t in entry["traffic"]) == found.split


def test_the_playbook_ends_with_a_table(originals, by_playbook):
    for run, outcome, changes in (("first", "created", 1), ("second", "unchanged", 0)):
        output = by_playbook.runs[run][0]
        assert re.search(rf"changed={changes} .* failed=0", output)
        for name in originals.snapshots:
            assert re.search(rf"/{name} +{outcome} .*http://{name}\.{originals.namespace}\.", output), output


def test_the_result_tells_of_a_broken_newest_revision(by_file):
    entry = by_file.entry("failing")
    said = " ".join([entry["message"], *entry["warnings"]])
    assert by_file.snapshots["failing"].split == [("failing-00002", 100, "")]
    assert "failing-00003" in said
    assert "failing-00002" in said


def test_a_high_generation_keeps_its_names(moved):
    assert set(moved.snapshots["aged"].revisions) == {"aged-00003", "aged-00200"}


def test_the_target_runs_the_digest_and_keeps_the_tag_in_its_template(originals, moved, registry):
    tag = f"{originals.namespace}/moved-tag:stable"
    digests = [registry.push(f"{originals.namespace}/moved-tag:check", content) for content in ("first", "second")]
    found = moved.snapshots["moved-tag"]

    for revision, digest in zip(sorted(found.revisions), digests, strict=True):
        spec = found.revisions[revision]["spec"]
        assert [container["image"] for container in spec["containers"] + spec["initContainers"]] == [digest, digest]
    assert found.service["spec"]["template"]["spec"]["containers"][0]["image"] == registry.image(tag)


def test_nothing_private_was_ever_public(moved):
    inside = f"{moved.namespace}.svc.cluster.local"
    assert moved.recorder.urls("inner") == {("", f"http://inner.{inside}"), ("old", f"http://old-inner.{inside}")}
    admin = {url for tag, url in moved.recorder.urls("partly-private") if tag == "admin"}
    assert admin == {f"http://admin-partly-private.{inside}"}
    assert urls(moved.snapshots["partly-private"].route)["open"].endswith(".example.com")


def test_odd_values_arrive_unchanged(originals, moved):
    for name, revision in moved.snapshots["odd"].revisions.items():
        meta, original = revision["metadata"], originals.snapshots["odd"].revisions[name]["metadata"]
        assert [variable["value"] for variable in revision["spec"]["containers"][0]["env"]] == histories.ODD_VALUES
        assert revision["spec"]["volumes"] == [{"name": "scratch", "emptyDir": {}}]
        assert meta["labels"]["release"] == "08"
        own = {key: value for key, value in original["annotations"].items() if not key.startswith(KNATIVE)}
        assert own
        assert own.items() <= meta["annotations"].items()


def test_five_more_deploys_serve_their_own_code_and_deletion_takes_everything(target, moved):
    def live_and_die(name):
        assert judge.deploy_fault(target, moved.namespace, name, 5) is None, name
        judge.assert_deletion_cascades(target, moved.namespace, name)

    side_by_side(live_and_die, moved.snapshots)
    assert target.list("Revision", moved.namespace) == []


def test_all_revisions_arrive_in_reserve_and_take_a_rollback_by_name(source, target, originals, new_namespace):
    namespace, original = new_namespace(at=[]), originals.snapshots["thrice"]
    with Recorder(target, namespace) as recorder:
        modules.succeed(
            "kn_import",
            kubeconfig=target.kubeconfig,
            source={"kubeconfig": source.kubeconfig},
            namespaces=[originals.namespace],
            names=["thrice"],
            revisions="all",
            namespace_map={"*": namespace},
        )
        judge.assert_restored(
            original, target, namespace, "thrice", revisions=original.revisions, recorder=recorder, deploys=0
        )

    def state(name):
        return target.get("Revision", namespace, name)["metadata"]["labels"][KNATIVE + "routingState"]

    assert [state("thrice-00001"), state("thrice-00002")] == ["reserve", "reserve"]
    target.wait("Revision", namespace, "thrice-00001", ready)
    assert split(target.set_traffic(namespace, "thrice", to("thrice-00001", 100))) == [("thrice-00001", 100, "")]
    target.wait("Revision", namespace, "thrice-00001", lambda _: state("thrice-00001") == "active")
    assert judge.deploy_fault(target, namespace, "thrice", 5) is None
    judge.assert_deletion_cascades(target, namespace, "thrice")
