# SPDX-License-Identifier: GPL-3.0-or-later
"""A house rule at a cluster, as a ValidatingAdmissionPolicy."""

from contextlib import contextmanager

from tests.cluster.api import ADMISSION, ApiError, until
from tests.support.knative import manifest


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


@contextmanager
def deploy_held_up(cluster, namespace, name, new_template):
    """Deploy to a Service whose controller cannot write the Configuration, as in a conflict. Yields the Service."""
    probe = manifest("Configuration", "probe", {"template": new_template})
    with policy(cluster, namespace, "false", probe):
        generation = cluster.apply_template(namespace, name, new_template)["metadata"]["generation"]
        yield cluster.wait("Service", namespace, name, lambda s: s["status"]["observedGeneration"] == generation)


def routes_held_up(cluster, namespace):
    """No Service's controller can write its Route, as in a conflict."""
    probe = manifest("Route", "probe", {"traffic": [{"revisionName": "probe", "percent": 100}]})
    return policy(cluster, namespace, "false", probe, resources=("routes",))
