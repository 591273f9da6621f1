# SPDX-License-Identifier: GPL-3.0-or-later
"""A module on the controller starts from where it is installed. Anywhere else Ansible packs it, to the same effect."""

import json
import re
import sys
import venv

import pytest
import yaml

from tests.playbooks.running import ROOT, copy_collection, run


def play_of(folder, *tasks):
    settings = {"ansible_python_interpreter": sys.executable, "ansible_async_dir": str(folder / "async")}
    play = {"hosts": "localhost", "gather_facts": False, "vars": settings, "tasks": list(tasks)}
    (folder / "play.yml").write_text(yaml.safe_dump([play]))
    return folder / "play.yml"


def test_both_ways_give_one_result(source, target, namespace, tmp_path):
    source.deploy(namespace, "cart", "dev.local/cart:1")
    folder = tmp_path / "a folder's {{ name }}"
    copy_collection(folder)
    options = {"source": {"kubeconfig": str(source.kubeconfig)}, "namespaces": [namespace]}
    task = {"knops.knative.kn_import": options, "environment": {"K8S_AUTH_KUBECONFIG": str(target.kubeconfig)}}
    both = {"content": "{{ [in_place.services, packed.services] | to_json }}", "dest": str(tmp_path / "both.json")}
    playbook = play_of(
        tmp_path,
        task,
        task | {"register": "in_place"},
        task | {"register": "packed", "async": 300, "poll": 1},
        {"ansible.builtin.copy": both},
    )
    env = {"ANSIBLE_COLLECTIONS_PATH": folder / "collections"}

    output = run(tmp_path, "ansible-playbook", playbook, "-vvv", env=env)

    sent = re.findall(r"Using module file .*/knative/plugins/modules/(\w+)", output)
    assert sent == ["_in_place", "_in_place", "kn_import"]
    in_place, packed = json.loads((tmp_path / "both.json").read_text())
    assert [entry["outcome"] for entry in packed] == ["unchanged"]
    assert in_place == packed


@pytest.mark.parametrize("text", ['""" \\""" \'\'\' \\ \n é \U0001f600 <<ANSIBLE_VERSION>>', "syslog.LOG_USER"])
def test_a_module_gets_its_arguments_as_they_are(text, tmp_path):
    copy_collection(tmp_path)
    task = {"knops.knative.kn_export": {"layout": text}, "register": "refused", "ignore_errors": True}
    keep = {"content": "{{ refused.msg }}", "dest": str(tmp_path / "message")}
    playbook = play_of(tmp_path, task, {"ansible.builtin.copy": keep})

    run(tmp_path, "ansible-playbook", playbook, env={"ANSIBLE_SYSLOG_FACILITY": "LOG_LOCAL0"})

    assert text in (tmp_path / "message").read_text()


def test_a_module_starts_in_place_with_a_python_that_has_no_ansible(tmp_path):
    copy_collection(tmp_path)
    venv.create(tmp_path / "bare")
    # Nor does it take a file beside the playbook for a part of Python.
    (tmp_path / "json.py").write_text("raise SystemExit('the wrong json')")
    task = {"knops.knative.kn_export": {"namespace_": "shop"}}
    playbook = play_of(tmp_path, task | {"vars": {"ansible_python_interpreter": str(tmp_path / "bare/bin/python")}})

    output = run(tmp_path, "ansible-playbook", playbook, "-vvv", env={"ANSIBLE_PIPELINING": 1}, fails=True)

    assert re.findall(r"Using module file .*/knative/plugins/modules/(\w+)", output) == ["_in_place"]
    assert "Unsupported parameters for (knops.knative.kn_export) module: namespace_" in output


def test_an_error_names_the_module_that_the_user_called(tmp_path):
    copy_collection(tmp_path)
    playbook = play_of(tmp_path, {"knops.knative.kn_export": {"namespace_": "shop"}})

    output = run(tmp_path, "ansible-playbook", playbook, fails=True)

    assert "Unsupported parameters for (knops.knative.kn_export) module: namespace_" in output


def test_a_crash_is_one_line_without_the_arguments(tmp_path):
    module = copy_collection(tmp_path) / "plugins/modules/kn_export.py"
    module.write_text(module.read_text().replace("def main() -> None:", "def main() -> None:\n    1 / 0"))
    playbook = play_of(tmp_path, {"knops.knative.kn_export": {"api_key": "{{ 'hunter' ~ 2 }}"}})

    output = run(tmp_path, "ansible-playbook", playbook, fails=True)

    assert "Module failed: ZeroDivisionError" in output
    assert "Traceback" not in output
    assert "hunter2" not in output


def test_a_module_that_cannot_start_in_place_is_packed(tmp_path):
    starter = copy_collection(tmp_path) / "plugins/modules/_in_place.py"
    # As if Ansible's own module_utils needed something that only its packing provides.
    starter.write_text(starter.read_text().replace("= [folder]", "= []"))
    playbook = play_of(tmp_path, {"knops.knative.kn_export": {"namespace_": "shop"}})

    output = run(tmp_path, "ansible-playbook", playbook, "-vvv", fails=True)

    assert re.findall(r"Using module file .*/knative/plugins/modules/(\w+)", output) == ["_in_place", "kn_export"]
    assert "Unsupported parameters for (knops.knative.kn_export) module: namespace_" in output


def test_the_plugins_of_the_controller_load_neither_the_planner_nor_the_client(tmp_path):
    """Ansible compiles them anew in every run, and loads all filters as soon as a playbook uses one."""
    plugins = [path for kind in ("action", "filter", "lookup") for path in ROOT.glob(f"plugins/{kind}/*.py")]
    imports = [f"import ansible_collections.knops.knative.plugins.{path.parent.name}.{path.stem}" for path in plugins]
    script = "\n".join(["import sys", *imports, "print(*sys.modules)"])

    loaded = run(tmp_path, sys.executable, "-c", script, env={"PYTHONPATH": ROOT / "collections"})

    assert set(re.findall(r"\.plugins\.module_utils\.(\w+)", loaded)) == {"_core", "_module", "_report"}
    assert re.findall(r"\._module\.(\w+)", loaded) == ["options"]
