# SPDX-License-Identifier: GPL-3.0-or-later
"""The modules, the role, its docs and the surveys each list options. These tests keep the lists alike."""

import importlib

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible_collections.knops.knative.plugins.module_utils._module.options import CONNECTION

from tests.playbooks.definitions import AWX, ENTRIES, TEMPLATES, load
from tests.playbooks.running import ROOT

TASKS = {"kn_export": "export", "kn_import": "import", "kn_verify": "compare", "kn_info": "info"}
PER_HOST = ("report", "expect_plan")
VARIABLES = {name: spec for entry in ENTRIES.values() for name, spec in entry["options"].items()}


def options(module):
    return importlib.import_module(f"ansible_collections.knops.knative.plugins.modules.{module}").ARGUMENTS[
        "argument_spec"
    ]


@pytest.mark.parametrize("module", TASKS)
def test_the_role_passes_every_option_on(module):
    (task,) = load(f"roles/migrate/tasks/{TASKS[module]}.yml")
    passed = task[f"knops.knative.{module}"]
    assert set(passed) == set(options(module)) - {*CONNECTION, "bundle", "progress_file"}
    for name in set(passed) - {"src", "source", "dest", "target"}:
        assert f"migrate_{name}" in VARIABLES
        if name in PER_HOST:
            assert passed[name].startswith(f"{{{{ _migrate_prepared.{name} ")
        else:
            assert passed[name].startswith(f"{{{{ migrate_{name} | ")
        if options(module)[name].get("type") == "str" and "choices" in options(module)[name]:
            assert set(VARIABLES[f"migrate_{name}"]["choices"]) == {*options(module)[name]["choices"], ""}


def test_each_variable_has_a_default_and_a_spec():
    assert set(load("roles/migrate/defaults/main.yml")) == set(VARIABLES)
    assert [name for name, spec in VARIABLES.items() if not spec["description"]] == []


def test_the_action_group_has_the_modules_that_connect():
    modules = [path.stem for path in ROOT.glob("plugins/modules/kn_*.py")]
    connecting = {module for module in modules if "kubeconfig" in options(module)}
    assert set(load("meta/runtime.yml")["action_groups"]["knative"]) == connecting


@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_surveys_ask_only_what_their_playbook_reads(template):
    (task,) = load(f"playbooks/{template['playbook']}")[0]["tasks"]
    task = task["block"][0]
    known = ENTRIES[task["ansible.builtin.import_role"]["tasks_from"]]["options"]
    for question in template["survey"]:
        assert question["variable"] in known
        if "choices" in known[question["variable"]]:
            assert set(question["choices"]) <= set(known[question["variable"]]["choices"])


def test_a_launch_can_release_holds_and_ask_for_a_report_but_not_get_round_an_approval():
    def asked(template):
        return {question["variable"] for question in template["survey"]}

    for name in ("Knative migrate", "Knative restore"):
        assert asked(TEMPLATES[name]) >= {"migrate_release_holds", "migrate_report"}
    (workflow,) = AWX["knative_awx_workflows"]
    assert "migrate_report" in asked(workflow)
    assert not asked(workflow) & {"migrate_release_holds", "migrate_expect_plan", "migrate_require_preview"}


@pytest.mark.parametrize("entry", ENTRIES)
def test_blank_answers_pass_the_argument_spec(entry):
    """A user's own playbook validates it. The types bool, int and dict would refuse them."""
    spec = ENTRIES[entry]["options"]
    assert ArgumentSpecValidator(spec).validate(dict.fromkeys(spec, "")).error_messages == []
