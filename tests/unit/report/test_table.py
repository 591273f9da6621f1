# SPDX-License-Identifier: GPL-3.0-or-later
import re

from ansible_collections.knops.knative.plugins.module_utils._report.table import table
from ansible_collections.knops.knative.plugins.module_utils._restore.plan.results import not_started

from tests.fixtures.images import workload
from tests.unit.report.results import OBJECTS, fleet, result, service


def test_a_row_for_each_service_then_reasons_and_counts():
    failed = {"namespace": "shop", "name": "pay", "outcome": "failed", "message": "No such image."}
    assert table(result(service("cart", url="http://c"), failed)) == [
        "SERVICE    OUTCOME  REVISIONS  TRAFFIC                                  URL",
        "shop/pay   failed   -          -                                        -",
        "shop/cart  created  2          80% cart-00001 (stable), 20% cart-00002  http://c",
        "shop/pay: No such image.",
        "1 created, 0 updated, 0 unchanged, 0 skipped, 1 failed",
    ]


def test_a_core_service_is_not_taken_for_a_knative_one():
    core = {"group": "", "kind": "Service", "namespace": "shop", "name": "db", "outcome": "failed"}
    lines = table({"objects": [core | {"message": "Service shop/db: refused."}]})
    assert lines[1:3] == ["Service shop/db  failed", "Service shop/db: refused."]


def test_only_a_reason_that_a_warning_gave_is_left_out():
    kept, used = (service(name, "kept", message=f"shop/{name}: {name} stays.") for name in ("cart", "pay"))
    secret = {"group": "", "kind": "Secret", "name": "login", "outcome": "kept", "message": "Secret login stays."}
    warned = result(kept | {"warnings": ["kept: cart stays."]}, used, objects=[secret], warnings=[secret["message"]])
    lines = table(warned, follows_warnings=True)
    assert [line for line in lines if "stays" in line] == ["shop/pay: pay stays."]


def test_a_fleet_stays_short_and_says_what_it_leaves_out():
    lines = table(fleet(500))
    assert lines[1].startswith("shop/zebra")
    assert lines[51].startswith("... and 450 more")
    assert len(lines) == 54


def test_differences_are_named():
    difference = {"namespace": "shop", "name": "cart", "field": "traffic", "expected": "a", "found": "b"}
    assert "shop/cart: traffic is b, expected a" in table({"differences": [difference]})


def test_a_missing_service_is_named_once():
    difference = {"namespace": "shop", "name": "cart", "field": "exists", "expected": True, "found": False}
    lines = table({"services": [service("cart", "differs", message="Missing.")], "differences": [difference]})
    assert lines[2:] == ["shop/cart is missing"]


def test_what_only_the_target_has_is_not_called_missing():
    difference = {"namespace": "shop", "name": "old", "field": "exists", "expected": False, "found": True}
    assert table({"differences": [difference]}) == ["shop/old was made by an import, and the source no longer has it"]


def test_a_preview_says_that_it_is_one():
    assert "nothing was written" in table(result(service("cart")), check_mode=True)[-1]
    assert table({"matches": True, "summary": {"matching": 1}}, check_mode=True) == ["1 matching"]


def test_a_message_cannot_steer_the_terminal():
    assert "shop/cart: [2Jone two" in table(result(service("cart", "failed", message="\x1b[2Jone\ntwo")))


def test_other_objects_are_listed_unless_unchanged_and_all_are_counted():
    assert table(result(service("cart", "unchanged"), objects=OBJECTS))[2:] == [
        "OBJECT                   OUTCOME",
        "Secret shop/login        kept",
        "Trigger shop/old         pruned",
        "ConfigMap shop/settings  updated",
        "Namespace shop           created",
        "Secret shop/login: It was changed at the target.",
        "0 created, 0 updated, 1 unchanged, 0 skipped, 0 failed",
        "Other objects: 1 created, 1 updated, 1 unchanged, 1 kept, 1 pruned",
    ]


def test_a_preview_claims_no_deed():
    text = "\n".join(table(result(service("cart"), objects=OBJECTS, plan_id="4f2a"), check_mode=True))
    assert "Plan ID: 4f2a" in text
    assert re.findall(r"(?<!would be )\b(?:created|updated|kept|pruned)\b", text) == []
    assert text.count("would be created") == 4


def test_what_a_stopped_run_skipped_does_not_crowd_out_its_reason():
    stopped = [not_started(workload(f"app{number}", ("app:1", None)), "the run was stopped") for number in range(30)]
    skipped = [service(each.key.name, "skipped", message=each.message) for each in stopped]
    assert table(result(*skipped, failed=True, msg="Rights are missing."))[31:-1] == [
        "shop/app0, shop/app1, shop/app10 and 27 more: not started, since the run was stopped.",
        "Rights are missing.",
    ]


def test_each_reason_is_there_once():
    failed = service("cart", "failed", message="shop/cart: no such image.")
    difference = {"namespace": "shop", "name": "pay", "field": "exists", "expected": True, "found": False}
    msg = "Rights are missing.\nshop/cart: no such image.\nThe target differs from its source:\nshop/pay is missing."
    problems = [{"code": "rights", "message": "Rights are missing."}, {"code": "target-differs", "message": "It does."}]
    assert table(result(failed, failed=True, msg=msg, problems=problems, differences=[difference]))[2:-1] == [
        "shop/cart: no such image.",
        "shop/pay is missing",
        "Rights are missing.",
    ]
