# SPDX-License-Identifier: GPL-3.0-or-later
"""Clusters fill in different defaults, which are no difference. Anything else is."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._restore.services.plan import compare, feature_flags

WRITTEN = {"containers": [{"image": "app:1"}]}
FILLED = {"containers": [{"image": "app:1", "name": "user-container"}], "timeoutSeconds": 300}


def same(wanted, found, recorded="", mark="", defaulted=None):
    return compare.same_but_images(wanted, recorded, found, [mark], defaulted, lenient=False)


def test_a_default_is_known_by_a_dry_run_or_by_the_fingerprint():
    mark = compare.fingerprint(WRITTEN, "", FILLED)

    assert not same(WRITTEN, FILLED)
    assert same(WRITTEN, FILLED, defaulted=FILLED)
    assert same(WRITTEN, FILLED, mark=mark)
    assert same(FILLED, WRITTEN, recorded=mark)


def test_a_fingerprint_does_not_outlive_a_change_on_either_side():
    mark = compare.fingerprint(WRITTEN, "", FILLED)

    assert not same(WRITTEN, FILLED | {"timeoutSeconds": 5}, mark=mark)
    assert not same(WRITTEN | {"timeoutSeconds": 5}, FILLED, mark=mark)
    assert compare.fingerprint(FILLED, "", FILLED) == ""


def test_changes_name_list_entries_and_odd_keys():
    old = {"env": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}], "labels": {"a/b": "x"}}
    new = {"env": [{"name": "B", "value": "3"}], "labels": {}}

    assert list(compare.changes(old, new, "spec")) == [
        ("spec.env[A]", {"name": "A", "value": "1"}, None),
        ("spec.env[B].value", "2", "3"),
        ("spec.labels[a/b]", "x", None),
    ]


@pytest.mark.parametrize(
    ("old", "new"), [({}, {"emptyDir": {}}), ([{"name": "A"}, {"name": "B"}], [{"name": "B"}, {"name": "A"}])]
)
def test_an_empty_map_and_an_order_are_content(old, new):
    assert list(compare.changes(old, new, "spec"))


@pytest.mark.parametrize(
    ("refusal", "flag"),
    [
        ("must not set the field(s): spec.template.spec.tolerations", "kubernetes.podspec-tolerations"),
        ("must not set the field(s): spec.template.spec.initContainers", "kubernetes.podspec-init-containers"),
        ("must not set the field(s): spec.containers[0].env[0].valueFrom.fieldRef", "kubernetes.podspec-fieldref"),
        ("must not set the field(s): spec.volumes[0].hostPath", "kubernetes.podspec-volumes-hostpath"),
    ],
)
def test_a_refused_field_names_its_flag(refusal, flag):
    assert feature_flags.advice(refusal).startswith(f"Enable {flag} in ")
