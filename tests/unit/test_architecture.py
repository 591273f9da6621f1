# SPDX-License-Identifier: GPL-3.0-or-later
"""The rules of docs/architecture.md that the import linter cannot see."""

import ast
import re
import shutil
import subprocess
import sys

import pytest
from ansible_collections.knops.knative.plugins.module_utils._kinds import KNOWN_KINDS, api

from tests.playbooks.running import copy_collection
from tests.support.playbook import ROOT

CODE = ROOT / "plugins/module_utils"
FEATURES = sorted(path.parent.name for path in CODE.glob("_restore/*/feature.py"))


def nodes(kind):
    for path in sorted(CODE.rglob("*.py")):
        found = (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, kind))
        yield from ((path.relative_to(CODE), node) for node in found)


def test_only_files_called_apply_write_to_a_cluster():
    writes = [
        (path, call)
        for path, call in nodes(ast.Call)
        if re.search(r"cluster\.(create|patch|patch_status|delete)$", ast.unparse(call.func))
        # A review asks a question, and the server stores none.
        if not re.search(r"dry_run=|ACCESS_REVIEW", ast.unparse(call))
    ]

    assert writes
    assert [f"{path}:{call.lineno}" for path, call in writes if "apply" not in path.with_suffix("").parts] == []


def test_only_the_folder_kinds_spells_the_name_of_a_kind():
    known = {*KNOWN_KINDS, *(kind.name for kind in vars(api).values() if isinstance(kind, api.Kind))}
    names = known - {kind.name for kind in (*api.SERVING_KINDS, api.NAMESPACE)}

    spelt = [(path, node.value) for path, node in nodes(ast.Constant) if node.value in names]

    assert spelt
    assert [f"{path}: {name}" for path, name in spelt if path.parts[0] != "_kinds"] == []


def test_each_problem_has_a_code_that_the_manual_lists():
    made = [call for _path, call in nodes(ast.Call) if ast.unparse(call.func) in ("Problem", "Problem.of")]
    first_cells = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/errors.md").read_text(), re.MULTILINE)
    listed = re.findall(r"`([a-z-]+)`", " ".join(first_cells))

    assert {call.args[0].value for call in made} == set(listed)


@pytest.mark.parametrize("feature", FEATURES)
def test_the_modules_load_without_a_feature(feature, tmp_path):
    collection = copy_collection(tmp_path)
    folder = collection / "plugins/module_utils/_restore"
    shutil.rmtree(folder / feature)
    pipeline = (folder / "pipeline.py").read_text()
    line, name = re.search(rf"(from \.{feature}\.feature import (\w+)\n)", pipeline).groups()
    (folder / "pipeline.py").write_text(pipeline.replace(line, "").replace(f"    {name},\n", ""))

    script = "from plugins.modules import kn_import, kn_info, kn_verify"
    done = subprocess.run([sys.executable, "-c", script], cwd=collection, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
