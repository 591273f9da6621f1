# SPDX-License-Identifier: GPL-3.0-or-later
import copy
import json

import pytest
from ansible_collections.knops.knative.plugins.module_utils._report.table import table
from ansible_collections.knops.knative.plugins.module_utils._report.trim import NOTICE, trim

from tests.support.modules import succeed
from tests.unit.report.manifests import calling, ksvc
from tests.unit.report.results import fleet, result, service

AWX_LIMIT = 700_000


def test_a_small_result_is_left_alone():
    assert trim(fleet(100)) == fleet(100)


def test_2000_services_keep_their_outcomes_and_the_failure_its_detail():
    whole = fleet(2000)
    small = trim(whole)
    assert len(json.dumps(small)) < AWX_LIMIT < len(json.dumps(whole))
    assert {s["name"]: s["outcome"] for s in small["services"]} == {s["name"]: s["outcome"] for s in whole["services"]}
    assert small["services"][0] == whole["services"][-1]
    assert NOTICE in small["warnings"]
    assert table(small) == table(whole)


@pytest.mark.parametrize("size", [2000, 8000])
def test_everything_large_at_once_still_fits(size):
    long = "ü" * 300
    services = [service(f"app{number}", "failed", message=long) for number in range(size)]
    whole = result(
        *services,
        failed=True,
        msg=long * size,
        warnings=[f"{number} {long}" for number in range(size)],
        objects=[{"kind": "ConfigMap", "name": s["name"], "outcome": "failed", "message": long} for s in services],
        differences=[{"name": s["name"], "field": "spec", "expected": long, "found": long} for s in services],
        diff={"prepared": long * size},
    )
    before = copy.copy(whole) | {"services": list(services)}
    small = trim(whole)
    assert len(json.dumps(small)) < AWX_LIMIT
    assert small["summary"]["failed"] == len(small["services"]) + small["trimmed"]["services"] == size
    assert whole == before


def test_a_large_assessment_keeps_its_waves_and_its_table(tmp_path):
    titles = [f"team{number % 20}/application-{number}" for number in range(1000)]
    fleet = [ksvc(title, f"r.example/{title}:1", env=calling(titles[n // 2], "a/b")) for n, title in enumerate(titles)]
    (tmp_path / "fleet.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": fleet}))
    small = succeed("kn_info", src=tmp_path / "fleet.json", report=tmp_path / "whole.json")
    whole = json.loads((tmp_path / "whole.json").read_text())
    assert len(json.dumps(small)) < AWX_LIMIT < len(json.dumps(whole))
    assert sorted(name for wave in small["waves"] for name in wave) == sorted(titles)
    assert table(small) == table(whole)
