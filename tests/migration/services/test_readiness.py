"""Which Revisions an import waits for, and which failures it takes as final."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event

import pytest

from tests.support import histories, judge, modules
from tests.support.knative import LATEST, ready, to

# So long that a run which waits for what it should not hangs the test, and cannot pass by timing out.
FOR_EVER = 86400


@pytest.fixture
def migrate(source, target, namespace):
    def run(kubeconfig=target.kubeconfig, wait_timeout=FOR_EVER, **options):
        options |= {"source": {"kubeconfig": source.kubeconfig}, "namespaces": [namespace]}
        result = modules.attempt("kn_import", kubeconfig=kubeconfig, wait_timeout=wait_timeout, **options)
        return result, {entry["name"]: entry for entry in result["services"]}

    return run


class NoNode(ExitStack):
    """A link to the target on which one Revision is Unschedulable from its creation until close()."""

    def __init__(self, link, target, namespace, revision):
        super().__init__()
        self.kubeconfig, self.stuck = link.kubeconfig, Event()

        def after(request):
            created = request.is_write and request.path.endswith("/revisions") and request.status == 201
            if created and request.json["metadata"]["name"] == revision:
                self.enter_context(target.no_node_for(namespace, revision))
                self.stuck.set()

        link.after = after


def canary(source, namespace, name, image):
    old = source.deploy(namespace, name, image)
    source.deploy(namespace, name, "dev.local/app:2", traffic=[to(old, 90), to(LATEST, 10)])


def test_a_needed_revision_that_fails_stops_only_its_service(source, target, namespace, recorder, migrate):
    canary(source, namespace, "doomed", "dev.local/fragile:1")
    canary(source, namespace, "fine", "dev.local/app:1")

    result, entries = migrate(image_map={"dev.local/fragile": "dev.local/broken"})

    assert result["failed"]
    assert (entries["doomed"]["outcome"], entries["fine"]["outcome"]) == ("failed", "created")
    for message in (entries["doomed"]["message"], result["msg"]):
        assert "doomed-00001" in message
        assert "ProgressDeadlineExceeded" in message
    assert recorder.splits("doomed") == []
    judge.assert_restored(source, target, namespace, "fine", recorder=recorder)


def test_an_image_that_cannot_be_looked_up_is_final(source, namespace, recorder, registry, migrate):
    registry.push(f"{namespace}/app:1", "one")
    canary(source, namespace, "app", registry.image(f"{namespace}/app:1"))

    result, entries = migrate(pin_digests=False, image_map={registry.image(namespace): registry.image("elsewhere")})

    assert result["failed"]
    assert "ContainerMissing" in entries["app"]["message"]
    assert recorder.splits("app") == []


def test_a_pod_with_no_node_is_waited_for(source, target, namespace, recorder, proxy, migrate):
    canary(source, namespace, "app", "dev.local/slow:1")
    canary(source, namespace, "other", "dev.local/slow:1")

    with ThreadPoolExecutor() as pool:
        with NoNode(proxy(target), target, namespace, "app-00001") as link:
            run = pool.submit(migrate, link.kubeconfig, wait_timeout=300)
            assert link.stuck.wait(120)
            # Its slow pod gives the import ample time to see the failure.
            target.wait("Service", namespace, "other", ready)
            assert not run.done()
            assert recorder.splits("app") == []
        result, _ = run.result()

    assert not result.get("failed"), result["msg"]
    judge.assert_restored(source, target, namespace, "app", recorder=recorder)


def test_a_time_out_gives_the_reason_and_the_next_run_finishes(source, target, namespace, recorder, proxy, migrate):
    canary(source, namespace, "app", "dev.local/slow:1")

    with NoNode(proxy(target), target, namespace, "app-00001") as link:
        result, entries = migrate(link.kubeconfig, wait_timeout=20)

    assert result["failed"]
    assert "Unschedulable" in entries["app"]["message"]
    assert recorder.splits("app") == []
    assert not migrate()[0].get("failed")
    judge.assert_restored(source, target, namespace, "app", recorder=recorder)


def test_a_revision_that_was_broken_at_the_source_is_not_waited_for(source, target, namespace, proxy, migrate):
    histories.broken_newest(source, namespace, "app")

    # While it has no node, Knative gives no verdict on it.
    with NoNode(proxy(target), target, namespace, "app-00003") as link:
        _, entries = migrate(link.kubeconfig)
        assert link.stuck.is_set()

    assert entries["app"]["outcome"] == "created"
    judge.assert_restored(source, target, namespace, "app")


def test_without_wait_the_revisions_are_still_awaited(source, target, namespace, recorder, migrate):
    canary(source, namespace, "app", "dev.local/slow:1")

    _, entries = migrate(wait=False)

    assert entries["app"]["outcome"] == "created"
    assert ready(target.get("Revision", namespace, "app-00001"))
    judge.assert_restored(source, target, namespace, "app", recorder=recorder)
