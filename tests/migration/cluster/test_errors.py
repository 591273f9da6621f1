"""Everyday mistakes each get a short message that names the cause, and no traceback."""

import socket

import pytest
import yaml

from tests.cluster.control_plane import start_kubernetes, write_kubeconfig
from tests.cluster.processes import Processes
from tests.support import modules, playbook
from tests.support.knative import manifest, template
from tests.support.tenant import current


@pytest.fixture
def backup(tmp_path):
    path = tmp_path / "service.yaml"
    path.write_text(yaml.safe_dump(manifest("Service", "app", {"template": template("dev.local/app")}, namespace="a")))
    return path


@pytest.fixture(params=["kn_export", "kn_import"])
def refusal(request, backup):
    """The message with which the module fails on this connection."""
    what = {"src": backup} if request.param == "kn_import" else {"namespaces": ["a"]}
    return lambda **connection: modules.fail(request.param, **what, **connection)["msg"]


@pytest.fixture
def nobody_home(tmp_path):
    """A kubeconfig for a port that is held, so that nothing can listen on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        server = f"https://127.0.0.1:{held.getsockname()[1]}"
        yield write_kubeconfig(tmp_path / "kubeconfig", "home", {"server": server}, {"token": "unused"})


def assert_clear(message, *words):
    assert "\n" not in message
    assert len(message) < 400, message
    assert not any(noise in message for noise in ("Traceback", "object at 0x", "Errno", "HTTPSConnection")), message
    for word in words:
        assert str(word).lower() in message.lower()


@pytest.mark.parametrize("content", [None, b"", b"\xff\xfe\x00\x01", b"a: [1", b"just words"], ids=repr)
def test_a_missing_or_unreadable_file(nobody_home, tmp_path, content):
    path = tmp_path / "backup.yaml"
    if content is not None:
        path.write_bytes(content)
    assert_clear(modules.fail("kn_import", kubeconfig=nobody_home, src=path)["msg"], path)


def test_a_missing_kubeconfig(refusal, tmp_path):
    assert_clear(refusal(kubeconfig=tmp_path / "absent"), tmp_path / "absent")


def test_a_wrong_context(refusal, nobody_home):
    assert_clear(refusal(kubeconfig=nobody_home, context="away"), "context", "away", "home")


def test_an_unreachable_cluster(refusal, nobody_home):
    assert_clear(refusal(kubeconfig=nobody_home), current(nobody_home, "cluster")["server"], "refused")


def test_a_token_that_the_cluster_no_longer_takes(refusal, target, tmp_path):
    cluster = current(target.kubeconfig, "cluster")
    message = refusal(kubeconfig=write_kubeconfig(tmp_path / "kubeconfig", "old", cluster, {"token": "stale-token"}))
    assert_clear(message, "expired")
    assert "stale-token" not in message


def test_a_cluster_without_knative(backup, tmp_path):
    with Processes(tmp_path) as processes:
        bare = start_kubernetes(processes, tmp_path / "kubeconfig")
        for module, what in (("kn_export", {"namespaces": ["default"]}), ("kn_import", {"src": backup})):
            assert_clear(modules.fail(module, kubeconfig=bare.kubeconfig, **what)["msg"], "Knative", "install")
        assert bare.get("Namespace", None, "a") is None


def test_a_service_is_not_migrated_onto_itself(source, namespace, proxy):
    source.deploy(namespace, "app", "dev.local/app:1")
    # Under another address, as two kubeconfigs for one cluster may have.
    link = proxy(source)

    result = modules.fail(
        "kn_import", kubeconfig=link.kubeconfig, source={"kubeconfig": source.kubeconfig}, namespaces=[namespace]
    )

    assert_clear(result["msg"], "itself")
    assert link.writes == []


def test_a_missing_python_package(nobody_home, backup, tmp_path):
    packages = {"kubernetes": "kubernetes", "yaml": "PyYAML", "jmespath": "jmespath"}
    tasks = []
    for module in packages:
        (tmp_path / module).mkdir()
        (tmp_path / module / "sitecustomize.py").write_text(f"import sys; sys.modules['{module}'] = None")
        options = {"kubeconfig": str(nobody_home), "src": str(backup), "query": "metadata"}
        keep = {"content": "{{ result.msg }}", "dest": str(tmp_path / module / "said")}
        tasks += [
            {
                "knops.knative.kn_import": options,
                "environment": {"PYTHONPATH": str(tmp_path / module)},
                "register": "result",
                "ignore_errors": True,
            },
            {"ansible.builtin.copy": keep},
        ]
    (tmp_path / "play.yml").write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))

    output = playbook.succeed(tmp_path / "play.yml")

    assert "Traceback" not in output
    for module, package in packages.items():
        assert_clear((tmp_path / module / "said").read_text(), package, "install")
