# SPDX-License-Identifier: GPL-3.0-or-later
"""The pace at which Services start, against a model of a cluster whose clock the test turns."""

from types import SimpleNamespace

import pytest
from ansible_collections.knops.knative.plugins.module_utils._cluster.errors import ApiError
from ansible_collections.knops.knative.plugins.module_utils._core.objects import Key
from ansible_collections.knops.knative.plugins.module_utils._kinds import api
from ansible_collections.knops.knative.plugins.module_utils._restore.room import admission
from ansible_collections.knops.knative.plugins.module_utils._restore.services.plan.starts import Start
from ansible_collections.knops.knative.plugins.module_utils._restore.settings import Settings
from ansible_collections.knops.knative.plugins.module_utils._restore.target import pods

# Knative's defaults, and the pauses after which a ReplicaSet tries again.
PROGRESS_DEADLINE, POD_STAYS = 600, 125
RETRIES = [0, 1, 3, 5, 10, 20, 41, 82, 164, 328, 655]
FULL = "exceeded quota: small, requested: pods=1, used: pods=5, limited: pods=5"


class Forbidden(ApiError):
    def __init__(self):
        self.lacks_right = True


class Model:
    """One namespace with a quota of pods, or nodes that hold so many. A pod is Ready some seconds after its start."""

    def __init__(self, monkeypatch, *, quota=None, nodes=None, may_list=True, serving=False, start_seconds=5):
        self.quota, self.nodes, self.may_list, self.serving = quota, nodes, may_list, serving
        self.start_seconds, self.now, self.most_pods, self.lists = start_seconds, 1, 0, 0
        self.created, self.placed, self.too_large, self.refusals = {}, {}, set(), {}
        for module in (admission, pods):
            monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: self.now))

    @property
    def running(self):
        return sum(self.now < since + POD_STAYS for since in self.placed.values())

    @property
    def longest_wait(self):
        return max(self.placed[name] - self.created[name] for name in self.placed)

    def restore(self, count, **settings):
        keys = [Key("", "Service", "shop", f"app-{number}") for number in range(count)]
        target = SimpleNamespace(cache=self, cluster=self, pods=pods.Pods(self))
        progress = SimpleNamespace(holds_back=lambda line: None)
        self.room = admission.Room(target, progress, Settings(**settings), {key: [Start(key.name, {})] for key in keys})
        working = []
        while keys or working:
            self.room.look()
            while keys and self.room.admits(keys[0]):
                key = keys.pop(0)
                working.append(key)
                if refusal := self.room.refusal(key):
                    self.refusals[key.name] = str(refusal)
                else:
                    self.created[key.name] = self.now
            self._place_pods()
            self.now += 1
            for key in [key for key in working if self._has_ended(key.name)]:
                working.remove(key)
                self.room.leave(key)

    def _place_pods(self):
        for name, since in self.created.items():
            waits = name not in self.placed and name not in self.too_large and not self._has_ended(name)
            is_tried = waits and (self.quota is None or self.now - since in RETRIES)
            if is_tried and all(most is None or self.running < most for most in (self.quota, self.nodes)):
                self.placed[name] = self.now
        self.most_pods = max(self.most_pods, self.running)

    def _is_ready(self, name):
        return name in self.placed and self.now >= self.placed[name] + self.start_seconds

    def _has_ended(self, name):
        return name in self.refusals or self._is_ready(name) or self.now > self.created[name] + PROGRESS_DEADLINE

    def get(self, _kind, namespace, name):
        conditions = [{"type": "Ready", "status": "True" if self._is_ready(name) else "Unknown"}]
        # Knative takes a moment to pass a complaint on.
        if name not in self.placed and self.now > self.created[name] + 2:
            reason, message = ("FailedCreate", FULL) if self.quota is not None else ("Unschedulable", "Too many pods")
            conditions.append({"type": "ResourcesAvailable", "status": "False", "reason": reason, "message": message})
        return {"metadata": {"namespace": namespace, "uid": name}, "status": {"conditions": conditions}}

    def all(self, _kind, _namespace):
        return {"old": {"status": {"traffic": [{"percent": 100}]}}} if self.serving else {}

    def listing(self, kind, _namespace, keep=None, **_options):
        if not self.may_list:
            raise Forbidden
        if kind == api.RESOURCE_QUOTA:
            amounts = {"spec": {"hard": {"pods": self.quota}}, "status": {"used": {"pods": self.running}}}
            return [{"metadata": {"name": "small"}, **amounts}] * (self.quota is not None), ""
        self.lists += 1
        for name in self.placed:
            keep({"metadata": {"labels": {"serving.knative.dev/revisionUID": name}}, "spec": {"nodeName": "one"}})
        return [], ""


@pytest.mark.parametrize("may_list", [True, False])
@pytest.mark.parametrize("limit", ["quota", "nodes"])
def test_sixty_services_go_into_room_for_five_pods(monkeypatch, limit, may_list):
    model = Model(monkeypatch, may_list=may_list, **{limit: 5})

    model.restore(60)

    assert (len(model.placed), model.refusals) == (60, {})
    # Twelve rounds are the least that it can take.
    assert model.now < 1.5 * 12 * POD_STAYS


@pytest.mark.parametrize(("serving", "most_pods"), [(False, 5), (True, 4)])
def test_a_quota_that_we_can_read_refuses_no_pod_and_keeps_room_for_what_serves(monkeypatch, serving, most_pods):
    model = Model(monkeypatch, quota=5, serving=serving)

    model.restore(20, wait_timeout=20)

    assert (len(model.placed), model.longest_wait, model.most_pods) == (20, 0, most_pods)


def test_the_last_room_is_used_one_service_at_a_time(monkeypatch):
    model = Model(monkeypatch, quota=1, serving=True)

    model.restore(3)

    assert len(model.placed) == 3


@pytest.mark.parametrize(("may_list", "rounds_of"), [(True, 4), (False, 12)])
def test_a_target_with_room_starts_all_before_the_first_slow_pod_is_ready(monkeypatch, may_list, rounds_of):
    model = Model(monkeypatch, may_list=may_list, start_seconds=90)

    model.restore(200)

    assert max(model.created.values()) <= 1 + 4 * rounds_of
    assert model.lists <= model.now / pods.FRESH_SECONDS


def test_a_service_that_fits_no_node_holds_up_no_other(monkeypatch):
    model = Model(monkeypatch)
    model.too_large = {"app-0", "app-1", "app-2"}

    model.restore(100)

    assert len(model.placed) == 97
    assert max(model.created.values()) < 30


def test_the_clock_stops_for_a_pod_that_waits_for_our_others_to_leave(monkeypatch):
    model = Model(monkeypatch, nodes=1)

    model.restore(2)

    assert model.room.waited(Key("", "Service", "shop", "app-1")) == pytest.approx(POD_STAYS, abs=5)


def test_where_no_room_comes_all_give_up_together_and_none_is_started(monkeypatch):
    model = Model(monkeypatch, quota=1)
    model.placed["somebody-elses"] = float("inf")

    model.restore(30, wait_timeout=100)

    assert (model.created, len(model.refusals)) == ({}, 30)
    assert "the quota small of namespace shop has 1 of 1 pods in use" in model.refusals["app-0"]
    assert 100 <= model.now <= 105


def test_a_pod_that_is_larger_than_the_whole_quota_does_not_wait(monkeypatch):
    model = Model(monkeypatch, quota=0)

    model.restore(30, wait_timeout=100)

    assert (model.created, len(model.refusals), model.now) == ({}, 30, 2)
    assert "needs more than the whole quota small of namespace shop" in model.refusals["app-0"]
