# SPDX-License-Identifier: GPL-3.0-or-later
"""What somebody needs in a recovery: the recovery point, and a namespace that is still being deleted."""

import threading
import time

from tests.support import modules
from tests.support.knative import until
from tests.support.move import thing

LEASE = "coordination.k8s.io/v1/Lease"


def test_the_target_says_when_it_last_matched_and_only_a_sync_renews_that(source, target, namespace, move):
    def renewed():
        (lease,) = target.list(LEASE, namespace)
        return lease["spec"]["renewTime"][:19]

    source.deploy(namespace, "cart", "dev.local/cart:1")
    place = move.run(origin="prod")["source"]
    first = renewed()
    time.sleep(1.1)
    move.assert_settled(origin="prod")
    assert renewed() == first

    move.assert_settled(origin="prod", dormant=True)

    assert renewed() > first
    line = f"1 Service(s) of {namespace} matched {place} at {renewed()}Z (origin prod)"
    assert modules.succeed("kn_verify", **move.options(origin="prod"))["last_matched"] == [line]
    alone = {"kubeconfig": target.kubeconfig, "namespaces": [namespace], "state": "active"}
    assert modules.succeed("kn_activate", **alone)["last_matched"] == [line]


def test_a_namespace_that_is_being_deleted_is_named_at_once_and_waited_out(source, target, namespace, move, tmp_path):
    source.deploy(namespace, "cart", "dev.local/cart:1")
    target.create(thing("Namespace", namespace))
    target.create(thing("ConfigMap", "stuck", {"finalizers": ["example.com/slow"]}), namespace)
    target.delete("Namespace", None, namespace)
    (progress := tmp_path / "progress").touch()

    def let_go():
        until(lambda: "is still being deleted" in progress.read_text(), "the namespace to be named")
        target.patch("ConfigMap", namespace, "stuck", {"metadata": {"finalizers": None}})

    threading.Thread(target=let_go).start()
    assert move.run(progress_file=progress)["summary"]["created"] == 1
