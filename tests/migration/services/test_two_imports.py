# SPDX-License-Identifier: GPL-3.0-or-later
"""Two imports of one Service agree which of them goes first."""

from datetime import datetime, timedelta, timezone

import pytest
from ansible_collections.knops.knative.plugins.module_utils._restore import pipeline

from tests.support import faults, histories, modules
from tests.support.knative import LATEST, side_by_side, to

# When each of the two reads its source, in seconds from the same start.
CLOCKS = {"one after the other": (0, 0.1), "in one millisecond": (0.0002, 0.0007), "one runs ahead": (0, 3600)}


@pytest.mark.parametrize("clocks", CLOCKS)
@pytest.mark.parametrize("resync", [False, True])
def test_two_imports_at_once(source, target, namespace, move, monkeypatch, resync, clocks):
    names = [f"app{number}" for number in range(4)]
    side_by_side(lambda name: histories.deploys(source, namespace, name, "app", "app"), names)
    target.ensure_namespace(namespace)
    if resync:
        move.run()
    old = target.snapshots(namespace)
    split = lambda name: [to(f"{name}-00001", 10), to(LATEST, 90)]  # noqa: E731
    side_by_side(lambda name: source.deploy(namespace, name, "dev.local/slow:3", traffic=split(name)), names)
    start = datetime.now(timezone.utc).replace(microsecond=0) - timedelta(seconds=1)
    times = iter([start + timedelta(seconds=seconds) for seconds in CLOCKS[clocks]])

    with monkeypatch.context() as patched:
        patched.setattr(pipeline, "now", lambda: next(times))
        results = side_by_side(lambda _: modules.attempt("kn_import", **move.options(wait_timeout=120)), range(2))

    assert [result.get("msg") for result in results] == [None, None]
    move.assert_settled()

    def check(name):
        was = {"others": old[name].revisions, "old_split": old[name].split} if resync else {}
        move.assert_restored(name, **was)

    side_by_side(check, names)


@pytest.mark.parametrize("moment", ["before its first write", "during its hold"])
def test_of_two_imports_the_one_that_read_later_wins(source, target, namespace, move, moment):
    source.deploy(namespace, "app", "dev.local/app:1")
    move.run()
    source.deploy(namespace, "app", "dev.local/app:2")
    newer = []

    def overtake(request):
        is_time = moment.startswith("before") or request.path.endswith("/revisions")
        if request.is_write and is_time and not newer:
            source.deploy(namespace, "app", "dev.local/app:3", traffic=[to(LATEST, 100)])
            newer.append(modules.succeed("kn_import", **move.options(kubeconfig=target.kubeconfig)))

    setattr(move.link, "before" if moment.startswith("before") else "after", overtake)
    result = move.fail()

    assert "read its source after this one did" in result["msg"]
    target.settle(namespace, "app")
    assert target.snapshot(namespace, "app").split == [("app-00003", 100, "")]


def test_a_killed_import_whose_clock_ran_ahead_is_not_waited_for(source, namespace, move, monkeypatch):
    histories.deploys(source, namespace, "app", "app", "app")
    move.link.cut_from(4, faults.FORBIDDEN)
    with monkeypatch.context() as patched:
        patched.setattr(pipeline, "now", lambda: datetime.now(timezone.utc) + timedelta(hours=1))
        move.fail()
    move.link.reset()
    assert "knops.knative/hold" in move.target.get("Configuration", namespace, "app")["metadata"]["annotations"]

    move.run(wait_timeout=60)

    move.assert_restored()
