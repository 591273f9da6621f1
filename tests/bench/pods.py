"""The parts for a target where pods really start."""

import json
import threading
from contextlib import contextmanager
from functools import partial

from tests.bench import methods
from tests.bench.report import say
from tests.cluster.api import path_of


def pods(bench, fleet):
    plain = _counting_pods(bench, "plain Services, with pods", methods.plain, fleet, judged=False)

    def against_plain(title, method, judged=True):
        run = _counting_pods(bench, title, method, fleet, judged)
        bench.report.fact(f"{title}, times the plain Services", run.seconds / plain.seconds)
        if judged:
            bench.report.expect(f"{title}, Services that are right", run.right, len(fleet))

    against_plain("migrate.yml, with pods", methods.migrate)
    autoscaler = bench.target.get("ConfigMap", "knative-serving", "config-autoscaler") or {}
    if autoscaler.get("data", {}).get("allow-zero-initial-scale") != "true":
        bench.report.notes.append("NOT MEASURED: start_pods=false, as the target lacks allow-zero-initial-scale.")
        return
    against_plain("migrate.yml, start_pods=false", partial(methods.migrate, migrate_start_pods=False))
    no_pod = {"autoscaling.knative.dev/initial-scale": "0"}
    against_plain("the floor, with an initial scale of zero", partial(methods.floor, annotations=no_pod), judged=False)


def room(bench, fleet):
    """Many Services into a namespace that holds few pods, with default settings."""
    namespace, quota = fleet[0].namespace, bench.options.quota
    bench.empty_target()
    bench.target.ensure_namespace(namespace)
    spec = {"hard": {"pods": str(quota)}}
    bench.target.create(
        {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "room"}, "spec": spec}, namespace
    )
    bench.target.wait("ResourceQuota", namespace, "room", lambda found: found.get("status", {}).get("used"))

    title = f"migrate.yml, into room for {quota} pods"
    with _started(bench.target, namespace) as started:
        run = bench.judge(title, partial(methods.migrate, may_fail=True), fleet)
    run.pods = len(started)
    if run.failed:
        say(run.output[-4000:])
    bench.report.expect(f"{title}, runs that failed", run.failed, 0)
    bench.report.expect(f"{title}, Services that are right", run.right, len(fleet))


def _counting_pods(bench, title, method, fleet, judged=True):
    # No probe shows that the controller is idle, as in other parts: its pod would take from the method's processor.
    bench.empty_target()
    with _started(bench.target, fleet[0].namespace) as started:
        run = bench.judge(title, method, fleet, judged=judged)
    run.pods = len(started)
    return run


@contextmanager
def _started(cluster, namespace):
    """A set that gets the UID of every pod that is created in the namespace."""
    uids, done, errors = set(), threading.Event(), []

    def watch():
        try:
            while not done.is_set():
                url = f"{path_of('Pod', namespace)}?watch=true&resourceVersion=0&timeoutSeconds=5"
                events = map(json.loads, cluster.send("GET", url, stream=True))
                uids.update(event["object"]["metadata"]["uid"] for event in events if event["type"] == "ADDED")
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield uids
    finally:
        done.set()
    thread.join()
    if errors:
        raise errors[0]
