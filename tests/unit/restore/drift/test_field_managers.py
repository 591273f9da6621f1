# SPDX-License-Identifier: GPL-3.0-or-later
"""Who has edited an object since an import, and to whom the import leaves its fields."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._restore.drift import field_managers

from tests.unit.restore.objects.values import READ_AT, entry, imported, thing, with_managers

WANTED = thing("ConfigMap", labels={"ours": "1"}, data={"MODE": "a"})
DATA = {"f:data": {"f:MODE": {}}}
OURS = entry("knops.knative", DATA, "2026-03-01T12:00:00Z")


@pytest.mark.parametrize(
    ("other", "is_edit"),
    [
        (entry("kubectl", DATA), True),
        (entry("kubectl", {"f:metadata": {"f:labels": {"f:ours": {}}}}), True),
        (entry("kubectl", {"f:metadata": {"f:labels": {"f:theirs": {}}}}), False),
        (entry("kubectl", DATA, time="2026-02-01T00:00:00Z"), False),
        (entry("helm", DATA, time=None), False),
        (entry("eventing-webhook", DATA), False),
    ],
)
def test_only_a_later_write_to_what_the_import_wrote_is_an_edit(other, is_edit):
    assert field_managers.edits(with_managers(imported(WANTED), OURS, other)) == [other] * is_edit


def test_an_edit_that_the_plan_has_seen_is_not_new():
    first, second = entry("kubectl", DATA), entry("helm", DATA)
    before, now = with_managers(imported(WANTED), first), with_managers(imported(WANTED), first, second)

    assert field_managers.edits_since(before, now) == [second]


def test_the_fields_go_to_the_managers_of_the_source_without_their_times():
    backed_up = WANTED | {"metadata": WANTED["metadata"] | {"deployedBy": {"managedFields": [entry("helm", DATA)]}}}
    written = with_managers(imported(WANTED), OURS)

    handed = with_managers(written, *field_managers.handed_over(written, backed_up, READ_AT))

    helm, _stamp = field_managers.entries(handed)
    assert (helm["manager"], "time" in helm, field_managers.read_at(handed)) == ("helm", False, READ_AT)
    assert [field_managers.is_not_handed_over(obj, backed_up) for obj in (written, handed)] == [True, False]
