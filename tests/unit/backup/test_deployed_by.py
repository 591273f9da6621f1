# SPDX-License-Identifier: GPL-3.0-or-later
"""What a backup keeps of the tool that deployed an object."""

import json

from ansible_collections.knops.knative.plugins.module_utils._backup import deployed_by

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def carried(applied, manifest, holds_secrets=False):
    record = deployed_by.record({"metadata": {"annotations": {LAST_APPLIED: json.dumps(applied)}}})
    manifest = manifest | {"metadata": {**manifest.get("metadata", {}), "deployedBy": record}}
    return record, json.loads(deployed_by.last_applied(manifest, holds_secrets))


def test_the_annotation_has_the_keys_of_the_deploy_and_the_values_of_the_manifest():
    env = [{"name": "OLD", "value": "password"}, {"name": "MODE", "value": "a"}]
    applied = {"metadata": {"namespace": "old"}, "spec": {"env": env, "args": ["x"]}}
    patched = {"env": [{"name": "ADDED", "value": "1"}, {"name": "MODE", "value": "b"}], "args": ["y"], "default": 1}

    record, annotation = carried(applied, {"metadata": {"namespace": "new"}, "spec": patched})

    assert annotation == {"metadata": {"namespace": "new"}, "spec": {"env": [patched["env"][1]], "args": ["y"]}}
    assert "password" not in str(record)


def test_no_value_of_a_secret_is_in_the_record_or_the_annotation():
    applied = {"data": {"KEY": "c2VjcmV0"}, "stringData": {"name": "plain"}}

    record, annotation = carried(applied, {"data": {"KEY": "c2VjcmV0", "name": "cGxhaW4="}}, holds_secrets=True)

    assert (record, annotation) == (
        {"lastApplied": {"data": {"KEY": {}}, "stringData": {"name": {}}}},
        {"data": {"KEY": ""}},
    )


def test_the_record_has_no_time_no_status_and_nothing_of_ours():
    fields = {"f:spec": {}, "f:status": {}, "f:metadata": {"f:ownerReferences": {}}}
    entry = {"manager": "helm", "operation": "Apply", "apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": fields}
    entries = [
        entry | {"time": "2026-01-01T00:00:00Z"},
        entry | {"manager": "knops.knative"},
        entry | {"subresource": "status"},
    ]

    assert deployed_by.record({"metadata": {"managedFields": entries}}) == {
        "managedFields": [entry | {"fieldsV1": {"f:spec": {}}}]
    }
