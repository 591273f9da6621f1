# SPDX-License-Identifier: GPL-3.0-or-later

import threading
from types import SimpleNamespace

import pytest
from ansible_collections.knops.knative.plugins.module_utils._restore.run.scheduler import Job, Scheduler


def order_of(*jobs):
    done = []
    Scheduler(
        [Job(key, lambda _, k=key: done.append(k), list(after), weight) for key, after, weight in jobs], 1, 0
    ).run()
    return "".join(done)


def test_the_longest_job_starts_first_but_after_those_that_it_names():
    assert order_of(("a", "", 1), ("b", "", 5), ("c", "a", 9), ("d", "x", 3)) == "bdac"


def test_jobs_that_name_each_other_still_run():
    assert order_of(("a", "b", 1), ("b", "a", 2)) == "ba"


@pytest.mark.parametrize(("max_waiting", "together"), [(0, 2), (3, 5)])
def test_jobs_that_only_wait_make_room_up_to_the_bound(max_waiting, together):
    meeting, inside, counts = threading.Barrier(together, timeout=60), set(), []

    def job(key):
        def run(step_aside):
            inside.add(key)
            step_aside()
            meeting.wait()
            counts.append(len(inside))
            meeting.wait()
            inside.remove(key)

        return Job(key, run)

    Scheduler([job(number) for number in range(10)], 2, max_waiting).run()

    assert counts == [together] * 10


def test_a_bug_in_one_job_is_raised_once_the_others_have_ended():
    done = []
    jobs = [Job("bad", lambda _: 1 / 0, weight=1), Job("good", lambda _: done.append(True))]

    with pytest.raises(ZeroDivisionError):
        Scheduler(jobs, 1, 0).run()

    assert done == [True]


def test_a_queue_that_is_not_admitted_holds_up_no_other():
    done = []
    admission = SimpleNamespace(look=lambda: None, admits=lambda key: key != "a" or len(done) == 2)
    queues = {"a": "full", "b": "full", "c": "free", "d": None}

    Scheduler(
        [Job(key, lambda _, k=key: done.append(k), queue=queue) for key, queue in queues.items()], 1, 0, admission
    ).run()

    assert "".join(done) == "cdab"
