# SPDX-License-Identifier: GPL-3.0-or-later
"""A house rule at a cluster, as a ValidatingAdmissionPolicy."""

from contextlib import contextmanager

from tests.cluster.api import ADMISSION, ApiError, until


@contextmanager
def policy(cluster, namespace, expression, probe, resources=("configurations",)):
    """The target refuses those Knative objects in the namespace that fail the expression, as the probe does."""
    rule = {"apiGroups": ["serving.knative.dev"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"]}
    here = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}}
    specs = {
        "ValidatingAdmissionPolicy": {
            "matchConstraints": {"resourceRules": [rule | {"resources": list(resources)}]} | here,
            "validations": [{"expression": expression, "message": "house rule"}],
        },
        "ValidatingAdmissionPolicyBinding": {"policyName": namespace, "validationActions": ["Deny"]},
    }

    def is_refused():
        try:
            return not cluster.create(probe, namespace, dryRun="All")
        except ApiError as error:
            return "house rule" in str(error)

    try:
        for kind, spec in specs.items():
            cluster.create({"apiVersion": ADMISSION, "kind": kind, "metadata": {"name": namespace}, "spec": spec})
        until(is_refused, "the policy to take effect")
        yield
    finally:
        for kind in specs:
            cluster.delete(f"{ADMISSION}/{kind}", None, namespace)
