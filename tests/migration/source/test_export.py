"""kn_export only reads, selects what it is asked for, and gives the same bytes for the same state."""

import itertools
import json
import stat

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.read import read_bundle

from tests.support import histories, judge, modules
from tests.support.knative import side_by_side, split, template, to
from tests.support.policy import deploy_held_up


@pytest.fixture(scope="module")
def shop(source, module_namespace):
    namespace = module_namespace()
    lives = {"cart": histories.generated_split, "cart-api": histories.odd_spec, "search": histories.private_tag}
    side_by_side(lambda name: lives[name](source, namespace, name), lives)
    source.patch("Service", namespace, "search", {"metadata": {"labels": {"tier": "front"}}})
    return namespace


def test_the_same_state_gives_the_same_bytes(source, shop, proxy, tmp_path):
    link, first, second = proxy(source), tmp_path / "first.yaml", tmp_path / "second.yaml"

    def export(dest):
        return modules.succeed("kn_export", kubeconfig=link.kubeconfig, namespaces=[shop], dest=dest)["changed"]

    assert export(first)
    written = first.stat()
    # A new resource version is not a new state.
    for value in ("1", None):
        source.patch("Revision", shop, "cart-00001", {"metadata": {"annotations": {"touched": value}}})
    assert not export(first)
    assert export(second)

    assert first.read_bytes() == second.read_bytes()
    assert (first.stat().st_ino, first.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)
    assert stat.S_IMODE(written.st_mode) == 0o600
    assert {request.method for request in link.requests} == {"GET"}


def test_check_mode_writes_no_file(source, shop, tmp_path):
    options = {"kubeconfig": source.kubeconfig, "namespaces": [shop], "dest": tmp_path / "backup.yaml"}
    assert modules.succeed("kn_export", check_mode=True, **options)["changed"]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("selection", "names"),
    [
        ({}, ["cart", "cart-api", "search"]),
        ({"names": ["cart"]}, ["cart"]),
        ({"names": ["cart*"], "exclude": ["*-api"]}, ["cart"]),
        ({"label_selectors": ["tier=front"]}, ["search"]),
        ({"query": "length(spec.template.spec.containers) > `1`"}, ["cart-api"]),
    ],
    ids=str,
)
def test_selection(source, shop, selection, names):
    result = modules.succeed("kn_export", kubeconfig=source.kubeconfig, namespaces=[shop], **selection)
    assert [entry["name"] for entry in result["services"]] == names


def test_a_plain_name_that_matches_nothing_is_an_error(source, shop):
    assert "carts" in modules.fail("kn_export", kubeconfig=source.kubeconfig, namespaces=[shop], names=["carts"])["msg"]


def test_a_deploy_in_mid_export_gives_the_state_before_or_after(source, target, namespace, proxy, tmp_path):
    def interrupted(case):
        moment, resource = case
        name, link, states = f"{moment}-{resource}", proxy(source), []
        old = source.deploy(namespace, name, "dev.local/app:1")
        states.append(source.snapshot(namespace, name))

        def deploy_once(request):
            if request.path.endswith(f"serving.knative.dev/v1/namespaces/{namespace}/{resource}") and not states[1:]:
                source.deploy(namespace, name, "dev.local/app:2", traffic=[to(f"{name}-00002", 100)])
                source.delete("Revision", namespace, old)
                states.append(source.snapshot(namespace, name))

        setattr(link, moment, deploy_once)
        backup = tmp_path / f"{name}.yaml"
        modules.succeed("kn_export", kubeconfig=link.kubeconfig, namespaces=[namespace], names=[name], dest=backup)
        modules.succeed("kn_import", kubeconfig=target.kubeconfig, src=backup)

        before, after = (judge.faults(state, target.snapshot(namespace, name)) for state in states)
        assert not (before and after), (name, before, after)

    target.ensure_namespace(namespace)
    side_by_side(interrupted, itertools.product(["before", "after"], ["services", "configurations", "revisions"]))


@pytest.mark.parametrize("read_by", ["kn_export", "kubectl get ksvc,revisions"])
def test_a_deploy_that_knative_has_yet_to_pass_on_is_not_taken_for_the_old_revision(
    source, target, namespace, tmp_path, read_by
):
    backup, env = tmp_path / "backup.yaml", [{"name": "MODE", "value": "new"}]
    source.deploy(namespace, "app", "dev.local/app:1")
    # It only adds a field, as a new entry in config-defaults does without making a Revision.
    with deploy_held_up(source, namespace, "app", template("dev.local/app:1", container={"env": env})) as service:
        if read_by == "kn_export":
            modules.succeed("kn_export", kubeconfig=source.kubeconfig, namespaces=[namespace], dest=backup)
        else:
            items = [service, *source.list("Revision", namespace)]
            backup.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))

    modules.succeed("kn_import", kubeconfig=target.kubeconfig, src=backup)

    assert split(target.settle(namespace, "app")) == [("app-00002", 100, "")]
    assert target.get("Revision", namespace, "app-00002")["spec"]["containers"][0]["env"] == env


@pytest.mark.parametrize(("layout", "format"), [("file", "bundle"), ("tree", "bundle"), ("tree", "kn")])
def test_an_emptied_namespace_does_not_erase_its_backup(source, shop, namespace, tmp_path, layout, format):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    options = {"kubeconfig": source.kubeconfig, "dest": tmp_path / "b", "layout": layout, "format": format}
    options["exclude"] = ["search"]
    source.deploy(namespace, "last", "dev.local/app:1")
    modules.succeed("kn_export", namespaces=[namespace, shop], **options)
    before = contents()
    source.delete("Service", namespace, "last")
    source.wait_gone("Configuration", namespace, "last")

    assert "an empty backup does not replace it" in modules.fail("kn_export", namespaces=[namespace], **options)["msg"]
    assert "No Service is left" in modules.fail("kn_export", namespaces=[namespace, shop], **options)["msg"]
    assert contents() == before
    # The way out that the error names.
    (tmp_path / "b" if layout == "file" else tmp_path / "b" / namespace / "last.yaml").unlink()
    assert modules.succeed("kn_export", namespaces=[namespace, shop], **options)["summary"]["services"] == 2


def test_a_backup_of_nothing_fails(source, namespace, tmp_path):
    options = {"kubeconfig": source.kubeconfig, "namespaces": [namespace], "dest": tmp_path / "backup"}
    for layout in ("file", "tree"):
        message = modules.fail("kn_export", layout=layout, **options)["msg"]
        assert "nothing to back up" in message and namespace in message
    assert not options["dest"].exists()


def test_an_empty_export_does_not_replace_a_backup_that_cannot_be_read(source, shop, tmp_path):
    options = {"kubeconfig": source.kubeconfig, "namespaces": [shop], "dest": tmp_path / "b.yaml"}
    modules.succeed("kn_export", **options)
    damaged = options["dest"].read_text().replace("generation: ", "generation: x", 1)
    options["dest"].write_text(damaged)
    assert "cannot be read" in modules.fail("kn_export", names=["none*"], **options)["msg"]
    assert options["dest"].read_text() == damaged
    assert modules.succeed("kn_export", **options)["changed"]


def test_a_tree_keeps_further_kinds_and_what_the_export_covered(source, namespace, tmp_path):
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "system:reader"}}
    roles = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{namespace}/roles"
    source.deploy(namespace, "app", "dev.local/app:1")
    source.call("POST", roles, role)
    options = {"kubeconfig": source.kubeconfig, "namespaces": [namespace], "include_kinds": ["Role"]}
    options |= {"dest": tmp_path, "layout": "tree"}

    assert modules.succeed("kn_export", **options)["changed"] and not modules.succeed("kn_export", **options)["changed"]
    bundle = read_bundle(str(tmp_path))
    assert [obj["metadata"]["name"] for obj in bundle.objects if obj["kind"] == "Role"] == ["system:reader"]
    assert (bundle.coverage.namespaces, bundle.coverage.left_out, bundle.coverage.unread) == ((namespace,), (), ())

    source.call("DELETE", f"{roles}/system:reader")
    assert modules.succeed("kn_export", **options)["changed"]
    assert [path.name for path in (tmp_path / namespace).iterdir()] == ["app.yaml"]
