# SPDX-License-Identifier: GPL-3.0-or-later
"""The collection as users get it, and as Galaxy judges it."""

import shutil
import tarfile

import pytest

from tests.playbooks.running import ROOT, changed, play, run
from tests.release import reference
from tests.release.environments import NEWEST_PYTHON, environment
from tests.support.judge import assert_restored
from tests.support.knative import LATEST, to

COLLECTION = "ansible_collections/knops/knative"
SHIPPED = {"CHANGELOG.md", "LICENSE", "README.md", "docs", "meta", "playbooks", "plugins", "roles", "schemas"}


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


def test_the_reference_has_the_options_and_the_variables(installed, tmp_path):
    reference.generate(installed, tmp_path / "pages")

    assert "prune_kinds" in (tmp_path / "pages/kn_import_module.rst").read_text()
    assert "migrate_forward_to" in (tmp_path / "pages/migrate_role.rst").read_text()


def test_ansible_test_sanity(tools, installed, tmp_path):
    copy = shutil.copytree(installed / COLLECTION, tmp_path / COLLECTION)
    shutil.copytree(ROOT / "tests/sanity", copy / "tests/sanity")
    shutil.copy(ROOT / "tests/config.yml", copy / "tests")
    command = [tools / "python", ROOT / "tests/release/sanity.py", "sanity", f"--python={NEWEST_PYTHON}"]
    output = run(tmp_path, *command, cwd=copy)
    for name in ("changelog", "import", "pep8", "pylint", "validate-modules", "yamllint"):
        assert f'Running sanity test "{name}"' in output
    assert "Skipping" not in output, output


def test_the_changelog_is_the_generated_one(tools, tmp_path):
    shutil.copytree(ROOT / "changelogs", tmp_path / "changelogs")
    shutil.copy(ROOT / "galaxy.yml", tmp_path)
    run(tmp_path, tools / "antsibull-changelog", "lint-changelog-yaml", "--strict", "changelogs/changelog.yaml")
    run(tmp_path, tools / "antsibull-changelog", "generate", env={"PATH": f"{tools}:/usr/bin:/bin"})
    assert (tmp_path / "CHANGELOG.md").read_text() == (ROOT / "CHANGELOG.md").read_text()
