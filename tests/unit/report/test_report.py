# SPDX-License-Identifier: GPL-3.0-or-later
import importlib
import json
import re
from datetime import datetime, timedelta, timezone
from html.parser import HTMLParser

import pytest
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError
from ansible_collections.knops.knative.plugins.module_utils._module.reporting import reported
from ansible_collections.knops.knative.plugins.module_utils._module.run import Call
from ansible_collections.knops.knative.plugins.module_utils._report.write import check_report_path, write_report
from markdown_it import MarkdownIt

from tests.unit.report.results import OBJECTS, fleet, result, service

FORMS = ["json", "md", "html"]
MARKUP = '<script>x</script><img src="x"> [a](b) `c` | \\| **d** {{ e }} &amp;'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def report(tmp_path):
    def write(form, content, action="import", check_mode=False, params=None):
        path = tmp_path / f"report.{form}"
        write_report(str(path), content, action=action, check_mode=check_mode, params=params)
        assert list(tmp_path.glob(".*")) == []
        return path.read_text()

    return write


@pytest.mark.parametrize("form", FORMS)
def test_shows_what_an_approver_needs(report, form):
    cart = service("cart", "updated", warnings=["The data of a volume does not move."])
    text = report(form, result(cart))
    digests = [digest for digests in cart["digests"].values() for digest in digests]
    for fact in ["updated", cart["url"], cart["source_url"], *cart["revisions"], *digests, *cart["warnings"]]:
        assert fact in text


@pytest.mark.parametrize("form", FORMS)
def test_failures_come_first(report, form):
    text = report(form, fleet(30))
    assert text.index("zebra-00001") < text.index("app0")


@pytest.mark.parametrize("form", FORMS)
def test_an_early_failure_is_reported(report, form):
    assert "No such context" in report(form, {"failed": True, "msg": "No such context"})


@pytest.mark.parametrize("form", FORMS)
def test_a_returned_bundle_stays_out(report, form):
    assert "hunter2" not in report(form, result(service("cart"), bundle={"data": "hunter2"}), action="export")


@pytest.mark.parametrize("form", ["md", "html"])
def test_a_preview_says_that_it_is_one(report, form):
    assert "nothing was written" in report(form, fleet(3), check_mode=True)
    assert "nothing was written" not in report(form, fleet(3))


def test_json_names_the_action_and_the_mode(report):
    written = json.loads(report("json", fleet(3), check_mode=True))
    assert (written["action"], written["check_mode"], written["failed"]) == ("import", True, True)


@pytest.mark.parametrize("form", ["md", "html"])
def test_values_stay_text(report, form):
    def rendered(value):
        entry = service("cart", "failed", message=value, url=value, source_url=value, warnings=[value], changes=[value])
        entry |= {"revisions": [value], "digests": {value: [value]}, "traffic": [{"revision": value, "percent": 100}]}
        difference = {"namespace": value, "name": value, "field": value, "expected": value, "found": value}
        thing = {"kind": value, "name": value, "outcome": "failed", "message": value}
        text = report(form, result(entry, failed=True, msg=value, differences=[difference], objects=[thing]))
        return Page(MarkdownIt().enable("table").render(text) if form == "md" else text)

    assert rendered(MARKUP).tags == rendered("plain").tags
    assert "<script>x</script>" in rendered(MARKUP).text


def test_the_page_draws_both_splits_and_fetches_nothing(report):
    tags = Page(report("html", result(service("cart", "updated")))).tags
    bars = [attrs["style"].split(";") for _tag, attrs in tags if attrs.get("style", "").startswith("flex:")]
    assert [width for width, _colour in bars] == ["flex:100", "flex:80", "flex:20"]
    assert bars[0][1] == bars[1][1] != bars[2][1]
    assert not [tag for tag, attrs in tags if tag == "script" or {"src", "href"} & set(attrs)]


def test_a_long_page_unfolds_only_failures(report):
    details = ["open" in attrs for tag, attrs in Page(report("html", fleet(500))).tags if tag == "details"]
    assert details == [True] + [False] * 499


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("report.txt", "end its name with"), ("absent/report.md", "folder that exists"), ("taken.md", "is a folder")],
)
def test_a_bad_path_is_refused_in_advance(tmp_path, name, complaint):
    (tmp_path / "taken.md").mkdir()
    with pytest.raises(KnopsError, match=complaint):
        check_report_path(str(tmp_path / name))


@pytest.mark.parametrize("name", ["report.html", "report.md"])
def test_what_was_not_checked_is_said_once(name, tmp_path):
    preview = result(service("cart"), unchecked=["the quota"], warnings=["Not checked: the quota."])
    write_report(str(tmp_path / name), preview, action="import", check_mode=True)
    assert (tmp_path / name).read_text().count("the quota") == 1


@pytest.mark.parametrize("form", FORMS)
def test_a_report_can_be_signed_off(report, form):
    facts = {"source": "old, https://old.example", "target": "new, https://new.example", "plan_id": "4f2a77"}
    params = {"on_conflict": "rename", "namespace_map": {"shop": "emporium"}, "names": ["basket"]}
    text = report(form, result(service("cart"), objects=OBJECTS, **facts), params=params)
    for fact in [*facts.values(), "rename", "emporium", "basket", "CURRENCY", "It was changed at the target."]:
        assert fact in text
    written = datetime.strptime(re.search(r"\d{4}-\d\d-\d\dT[\d:]+Z", text)[0], "%Y-%m-%dT%H:%M:%S%z")
    assert abs(datetime.now(timezone.utc) - written) < timedelta(hours=1)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("module", ["kn_export", "kn_import", "kn_verify"])
def test_no_option_gives_a_credential_away(report, form, module):
    spec = importlib.import_module(f"ansible_collections.knops.knative.plugins.modules.{module}").ARGUMENTS
    params = {name: "hunter2" for name, option in spec["argument_spec"].items() if option.get("no_log")}
    params |= dict.fromkeys(("host", "proxy"), "https://me:hunter2@cluster.example")
    params |= dict.fromkeys(("kubeconfig", "client_key"), "hunter2")
    params |= {name: {"api_key": "hunter2"} for name in ("source", "target", "bundle")}
    params |= {"patches": [{"value": "hunter2"}], "checks": [{"headers": {"A": "hunter2"}}], "recipients": ["hunter2"]}
    text = report(form, result(), params=params)
    assert "hunter2" not in text
    assert "patches" in text


@pytest.mark.parametrize("form", ["md", "html"])
def test_a_preview_claims_no_deed(report, form):
    text = report(form, result(service("cart"), service("pay", "updated"), objects=OBJECTS), check_mode=True)
    assert re.findall(r"(?<!would be )\b(?:created|updated|kept|pruned)\b", text) == []
    assert "Namespace shop" in text


def test_knatives_routine_warnings_become_one_line_at_the_end():
    routine = "The target warns: Kubernetes default value is insecure, Knative may default this to secure: "
    others = ["The target warns: the annotation is deprecated", "Secret shop/login was kept."]
    warnings = [
        routine + "spec.containers[0].securityContext.runAsNonRoot, spec.containers[0].securityContext.capabilities",
        others[0],
        routine + "spec.containers[1].securityContext.runAsNonRoot",
        others[1],
    ]
    assert reported("import", lambda _call, _progress: {"warnings": warnings}, Call({}))["warnings"] == [
        *others,
        "The target warns that containers leave securityContext at insecure defaults (capabilities, runAsNonRoot).",
    ]
