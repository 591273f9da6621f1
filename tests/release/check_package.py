# SPDX-License-Identifier: GPL-3.0-or-later
"""The collection as users get it, and as Galaxy judges it."""

import json
import re
import shutil
import subprocess
import tarfile

import pytest

from tests.playbooks import running
from tests.playbooks.running import ROOT, changed, play, run
from tests.release.environments import NEWEST_PYTHON, environment
from tests.support.judge import assert_restored
from tests.support.knative import LATEST, to

COLLECTION = "ansible_collections/knops/knative"
SHIPPED = {"CHANGELOG.md", "LICENSE", "README.md", "docs", "meta", "playbooks", "plugins", "roles", "schemas"}
# The other sanity tests first download a pip of their own, from a host that is not a package index.
SANITY = """
action-plugin-docs compile empty-init ignores line-endings no-assert no-get-exception no-illegal-filenames
no-smart-quotes replace-urlopen shebang symlinks use-argspec-type-path use-compat-six
""".split()  # noqa: SIM905


def test_the_tarball_holds_the_collection_and_no_litter(tarball):
    with tarfile.open(tarball) as archive:
        names = archive.getnames()
    top = {name.partition("/")[0] for name in names}
    assert top >= SHIPPED
    assert not top & {"build", "collections", "tests", "migrate.yml"}
    assert not [name for name in names if "__pycache__" in name or name.startswith(".")]


@pytest.fixture
def from_git(tmp_path):
    """What is committed, installed from a git+file URL."""
    run(tmp_path, "ansible-galaxy", "collection", "install", "-p", tmp_path / "from-git", f"git+file://{ROOT}")
    return tmp_path / "from-git"


@pytest.mark.parametrize("where", ["installed", "from_git"])
def test_it_migrates_once_installed(where, request, source, target, namespace, tmp_path):
    source.deploy(namespace, "cart", "dev.local/cart:1")
    source.deploy(namespace, "cart", "dev.local/cart:2", traffic=[to("cart-00001", 60), to(LATEST, 40)])
    env = {"ANSIBLE_COLLECTIONS_PATH": request.getfixturevalue(where)}
    sides = {"source_kubeconfig": source.kubeconfig, "target_kubeconfig": target.kubeconfig, "namespaces": namespace}
    assert changed(play(tmp_path, "knops.knative.migrate", env=env, **sides)) == 1
    assert changed(play(tmp_path, "knops.knative.backup", env=env, file="cart.yaml", **sides)) == 1
    assert changed(play(tmp_path, "knops.knative.restore", env=env, file="cart.yaml", **sides)) == 0
    assert "1 matching" in play(tmp_path, "knops.knative.verify", env=env, **sides)
    assert_restored(source, target, namespace, "cart")


def test_galaxy_importer(tarball, tmp_path):
    # It pins its own ansible-core and ansible-lint.
    folder = environment("importer", "3.12", "galaxy-importer")
    env = {"PATH": f"{folder}:/usr/bin:/bin"}
    output = run(tmp_path, folder / "python", "-m", "galaxy_importer.main", tarball, env=env)
    assert "Importer processing completed successfully" in output
    assert [line for line in output.splitlines() if line.startswith(("ERROR", "WARNING"))] == []


def test_antsibull_docs(tools, installed, tmp_path):
    options = ["--plugin-docs", "--validate-collection-refs=self", "--disallow-unknown-collection-refs"]
    env = {"PATH": f"{tools}:/usr/bin:/bin"}
    run(tmp_path, tools / "antsibull-docs", "lint-collection-docs", *options, installed / COLLECTION, env=env)


def test_ansible_test_sanity(tools, installed, tmp_path):
    copy = shutil.copytree(installed / COLLECTION, tmp_path / COLLECTION)
    # ansible-test wants an ignore file for each release of ansible-core, and we always take the newest.
    release = re.search(r"version (\d+\.\d+)", run(tmp_path, tools / "ansible-test", "--version"))[1]
    (copy / "tests/sanity").mkdir(parents=True)
    shutil.copy(ROOT / "tests/sanity/ignore.txt", copy / f"tests/sanity/ignore-{release}.txt")
    options = [f"--python={NEWEST_PYTHON}", *(f"--test={name}" for name in SANITY)]
    output = run(tmp_path, tools / "ansible-test", "sanity", *options, cwd=copy)
    assert output.count("Running sanity test") == len(SANITY), output


def test_the_docs_of_modules_match_their_arguments(tools, installed, tmp_path):
    """The validate-modules test, run from our own environment."""
    (script,) = tools.parent.glob(
        "lib/*/site-packages/ansible_test/_util/controller/sanity/validate-modules/validate.py"
    )
    paths = sorted(
        path.relative_to(installed / COLLECTION) for path in installed.glob(f"{COLLECTION}/plugins/modules/kn_*")
    )
    command = [tools / "python", script, "--format=json", "--arg-spec", "--collection", COLLECTION, *paths]
    env = running.environment(tmp_path, ANSIBLE_COLLECTIONS_PATH=installed)
    done = subprocess.run(command, cwd=installed / COLLECTION, env=env, capture_output=True, text=True)
    assert done.returncode in (0, 3), done.stderr
    reports = json.loads(done.stdout)
    assert len(reports) == len(paths) > 0
    # The licence is given as an SPDX line, which that test does not know.
    errors = [(path, e["code"], e["msg"]) for path, report in reports.items() for e in report["errors"]]
    assert [error for error in errors if error[1] != "missing-gplv3-license"] == []
