"""The two obvious ways to restore a Service go wrong, on the stand-in as on Knative, and the judge notices."""

import pytest

from tests.cluster.api import SERVING
from tests.support import histories, judge
from tests.support.knative import KNATIVE, manifest, ready, side_by_side
from tests.support.recorder import Recorder

HISTORIES = {
    "named": histories.named_split,
    "generated": histories.generated_split,
    "canary": histories.slow_canary,
    "broken": histories.broken_newest,
    "tagged": histories.tagged_old,
    "plain": histories.three_deploys,
}


@pytest.fixture(scope="module")
def originals(source, module_namespace):
    namespace = module_namespace()
    side_by_side(lambda name: HISTORIES[name](source, namespace, name), HISTORIES)
    return source.snapshots(namespace)


def service_alone(target, namespace, original):
    name = original.service["metadata"]["name"]
    target.create(manifest("Service", name, original.service["spec"]), namespace)
    target.settle(namespace, name)


def backfill(target, namespace, original):
    service_alone(target, namespace, original)
    name = original.service["metadata"]["name"]
    made = target.snapshot(namespace, name)
    uids = {"serviceUID": made.service["metadata"]["uid"], "configurationUID": made.configuration["metadata"]["uid"]}
    owner = {"apiVersion": SERVING, "kind": "Configuration", "name": name, "uid": uids["configurationUID"]}
    for missing in original.routed - made.revisions.keys():
        revision = original.revisions[missing]
        labels = revision["metadata"]["labels"] | {KNATIVE + key: uid for key, uid in uids.items()}
        owners = [owner | {"controller": True}]
        target.create(manifest("Revision", missing, revision["spec"], labels=labels, ownerReferences=owners), namespace)
        if ready(revision):
            target.wait("Revision", namespace, missing, ready)
    if name != "broken":
        target.wait("Service", namespace, name, ready)


def restore_all(order, target, namespace, originals):
    """{name: the points that the order got wrong}"""
    with Recorder(target, namespace) as recorder:
        side_by_side(lambda original: order(target, namespace, original), originals.values())
        found = target.snapshots(namespace)
        return {name: judge.faults(originals[name], found[name], recorder=recorder).keys() for name in HISTORIES}


def test_the_service_alone_gets_no_history_right(target, originals, new_namespace):
    wrong = restore_all(service_alone, target, new_namespace(at=[target]), originals)

    assert wrong == {name: {judge.CODE, judge.NAMES, judge.TRAFFIC} for name in HISTORIES}


def test_backfilling_gets_no_history_right_and_a_later_deploy_serves_old_code(target, originals, new_namespace):
    namespace = new_namespace(at=[target])

    wrong = restore_all(backfill, target, namespace, originals)

    assert all(judge.FUTURE in points for points in wrong.values()), wrong
    # The right names and shares, all Ready: only the next deploy shows the damage.
    assert wrong["named"] == {judge.FUTURE}
    assert "was given named-v2, which runs dev.local/app:2" in judge.deploy_fault(target, namespace, "named", 1)
    # The template took the first generated name, so half of the traffic gets the third deploy's code.
    assert judge.CODE in wrong["generated"]


def test_the_judge_accepts_an_original_and_sees_a_stale_owner(originals):
    for original in originals.values():
        assert judge.faults(original, original, revisions=original.revisions) == {}
    named, plain = originals["named"], originals["plain"]
    stale = type(named)(named.service, plain.configuration, named.route, named.revisions)
    assert judge.OWNERS in judge.faults(named, stale)
