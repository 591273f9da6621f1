# SPDX-License-Identifier: GPL-3.0-or-later
import pytest
import yaml
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.read import read_bundle
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.write import write_bundle
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError

from tests.fixtures.objects import ENCODED, USES_BOTH, bundle_of, config_map, deployed, secret
from tests.support import modules


def write(bundle, dest, layout="tree"):
    return write_bundle(bundle, str(dest), format="manifests", layout=layout, selection=None, check_mode=False)


def test_a_second_export_takes_nothing_off_the_list(tmp_path):
    write(bundle_of(deployed("cart"), config_map()), tmp_path)
    write(second := bundle_of(deployed("web")), tmp_path)

    listed = yaml.safe_load((tmp_path / "kustomization.yaml").read_text())["resources"]
    assert listed == ["shop/configmap-settings.yaml", "shop/service-cart.yaml", "shop/service-web.yaml"]
    assert "from an earlier export" in second.warnings[-1]


def test_a_kustomization_of_the_user_is_not_replaced(tmp_path):
    (tmp_path / "kustomization.yaml").write_text("resources: []\n")
    with pytest.raises(KnopsError, match="not a file that this collection wrote"):
        write(bundle_of(deployed("cart")), tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["kustomization.yaml"]


@pytest.mark.parametrize("layout", ["file", "tree"])
def test_no_secret_unless_asked_and_it_reads_back(layout, tmp_path):
    write_bundle(
        bundle_of(deployed("cart", container=USES_BOTH), secret(), config_map()),
        str(tmp_path / "b.yaml"),
        format="bundle",
        layout="file",
        selection=None,
        check_mode=False,
    )
    options = {"src": tmp_path / "b.yaml", "dest": tmp_path / "out/git", "format": "manifests", "layout": layout}

    for asked in (False, True):
        modules.succeed("kn_convert", plaintext_secrets=asked, **options)
        assert any(ENCODED in path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file()) == asked
    assert [workload.name for workload in read_bundle(str(options["dest"])).workloads] == ["cart"]
