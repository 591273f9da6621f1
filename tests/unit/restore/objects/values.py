# SPDX-License-Identifier: GPL-3.0-or-later
"""Objects as a backup has them, and as a target stores them after an import or an edit."""

from datetime import datetime, timezone

from ansible_collections.knops.knative.plugins.module_utils._restore.drift import field_managers
from ansible_collections.knops.knative.plugins.module_utils._restore.objects.plan import plan_object
from ansible_collections.knops.knative.plugins.module_utils._restore.settings import Settings

READ_AT = datetime(2026, 3, 1, tzinfo=timezone.utc)


def thing(kind, api_version="v1", labels=None, **fields):
    meta = {"name": "it", "namespace": "shop"} | ({"labels": labels} if labels else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": meta, **fields}


def entry(manager, fields, time="2026-03-02T00:00:00Z"):
    return {"manager": manager, "operation": "Update", "apiVersion": "v1", "time": time, "fieldsV1": fields}


def with_managers(obj, *entries):
    return obj | {"metadata": obj["metadata"] | {"managedFields": list(entries)}}


def imported(wanted, **defaults):
    """defaults are what the target adds to its spec."""
    stored = plan_object(wanted, None, Settings()).manifest
    stored = stored | ({"spec": stored["spec"] | defaults} if defaults else {})
    return with_managers(stored, *field_managers.handed_over(stored, wanted, READ_AT))


def edited(live, field, **values):
    """As after "kubectl edit"."""
    mine = entry("kubectl-edit", {f"f:{field}": {f"f:{key}": {} for key in values}})
    return with_managers(live | {field: live[field] | values}, *field_managers.entries(live), mine)
