# SPDX-License-Identifier: GPL-3.0-or-later

from fractions import Fraction

import pytest
from ansible_collections.knops.knative.plugins.module_utils._restore.room import quota
from ansible_collections.knops.knative.plugins.module_utils._restore.target.pod_trouble import (
    Cause,
    of_pod,
    of_revision,
)

# As kube-scheduler 1.34 words it.
NO_GPU = (
    "0/3 nodes are available: 3 Insufficient nvidia.com/gpu. no new claims to deallocate, "
    "preemption: 0/3 nodes are available: {}."
)
NOT_HELPFUL = "Preemption is not helpful for scheduling"


def pod(**status):
    return {"status": {"containerStatuses": [{"name": "app", "image": "new.example/app", **status}]}}


def waiting(reason, message=""):
    return pod(state={"waiting": {"reason": reason, "message": message}})


def refused(reason, message):
    entry = {"type": "ResourcesAvailable", "status": "False", "reason": reason, "message": message}
    return {"status": {"conditions": [entry]}}


@pytest.mark.parametrize(
    ("reason", "message", "cause"),
    [
        ("ErrImagePull", 'failed to resolve reference "new.example/app": not found', Cause.NO_IMAGE),
        ("ErrImagePull", "reading manifest 1 in new.example/app: manifest unknown", Cause.NO_IMAGE),
        ("ImagePullBackOff", "Back-off pulling image: pull access denied", Cause.NO_IMAGE),
        ("InvalidImageName", "", Cause.NO_IMAGE),
        ("ErrImagePull", "pull QPS exceeded", Cause.PULL),
        ("ErrImagePull", "429 Too Many Requests", Cause.PULL),
        ("ErrImagePull", 'failed to pull "new.example/notfound": new.example/notfound: i/o timeout', Cause.PULL),
        ("CreateContainerConfigError", 'secret "db" not found', Cause.OTHER),
    ],
)
def test_only_an_image_that_is_not_to_be_had_is_final(reason, message, cause):
    trouble = of_pod(waiting(reason, message))

    assert trouble.cause is cause
    assert reason in trouble.text


def test_a_crash_is_named_without_the_containers_log():
    ended = {"exitCode": 137, "reason": "OOMKilled", "message": "password=private"}

    trouble = of_pod(pod(lastState={"terminated": ended}, restartCount=2))

    assert trouble.text == "its container app crashes: exit code 137, OOMKilled, restarts: 2"


def test_a_pod_that_is_starting_has_no_trouble():
    assert of_pod(waiting("ContainerCreating")) is None
    assert of_pod(pod(state={"terminated": {"exitCode": 0}}, restartCount=0)) is None


@pytest.mark.parametrize(
    ("reason", "message", "is_lack_of_room"),
    [
        ("Unschedulable", "0/3 nodes are available: 3 Insufficient cpu.", True),
        ("Unschedulable", "0/3 nodes are available: 3 node(s) had untolerated taint", False),
        ("Unschedulable", NO_GPU.format("1 No preemption victims found for incoming pod, 2 " + NOT_HELPFUL), True),
        ("Unschedulable", NO_GPU.format("3 " + NOT_HELPFUL), False),
        ("FailedCreate", "exceeded quota: q, requested: memory=1Gi, used: memory=1Gi, limited: memory=2e9", True),
        ("FailedCreate", "exceeded quota: q, requested: memory=3e9, used: memory=0, limited: memory=2Gi", False),
        ("FailedCreate", "exceeded quota: q, requested: cpu=500m, used: cpu=1800m, limited: cpu=2", True),
        (
            "FailedCreate",
            "exceeded quota: q, requested: cpu=3,pods=1, used: pods=4, limited: cpu=2,pods=4",
            False,
        ),
    ],
)
def test_only_a_pod_that_could_fit_waits_for_room(reason, message, is_lack_of_room):
    trouble = of_revision(refused(reason, message))

    assert bool(trouble and trouble.is_lack_of_room) == is_lack_of_room


def test_a_quota_counts_requests_and_takes_a_limit_for_a_request_that_is_missing():
    hard = {"memory": "1Gi", "requests.cpu": "2", "configmaps": "0"}
    small = {"metadata": {"name": "small"}, "spec": {"hard": hard}, "status": {"used": {"memory": "768Mi"}}}
    for_jobs = {"metadata": {"name": "jobs"}, "spec": {"hard": {"pods": "0"}, "scopes": ["Terminating"]}}
    limits = quota.limits([small, for_jobs])
    cost = quota.of_pod({"containers": [{"resources": {"requests": {"cpu": 0.5}, "limits": {"memory": "256Mi"}}}]})

    assert cost["requests.cpu"] == Fraction(1, 2)
    assert quota.exceeded(limits, cost) is None
    assert quota.exceeded(limits, quota.total([cost, cost])).text == "768Mi of 1Gi memory"
