# SPDX-License-Identifier: GPL-3.0-or-later
from ansible_collections.knops.knative.plugins.module_utils._backup import matched
from ansible_collections.knops.knative.plugins.module_utils._core.bundle import Bundle
from ansible_collections.knops.knative.plugins.module_utils._core.clock import now
from ansible_collections.knops.knative.plugins.module_utils._drill import plan


def made(version, kind, annotations=None, **spec):
    meta = {"name": "x", "namespace": "shop", "annotations": annotations or {}}
    return {"apiVersion": version, "kind": kind, "metadata": meta, "spec": spec}


def test_a_copy_shares_no_topic_volume_address_or_domain():
    kept = [
        made("eventing.knative.dev/v1", "Broker", {"kafka.eventing.knative.dev/external.topic": "orders"}),
        made("v1", "PersistentVolumeClaim", volumeName="orders"),
        made("v1", "Service", type="LoadBalancer", loadBalancerIP="orders", ports=[{"port": 1, "nodePort": "orders"}]),
    ]
    dropped = [
        made("sources.knative.dev/v1", "KafkaSource"),
        made("eventing.knative.dev/v1alpha1", "KafkaSink"),
        made("networking.k8s.io/v1", "Ingress"),
        made("batch/v1", "Job"),
        made("made-up.example/v1", "Database"),
    ]
    bundle = Bundle(objects=kept + dropped)

    copy = plan.isolated(bundle, "drill-default", False, {"shop": "scratch"})

    assert [obj["kind"] for obj in copy.objects] == [obj["kind"] for obj in kept]
    assert "orders" not in str(copy.objects)
    assert all(obj["kind"] in " ".join(plan.not_restored(bundle)) for obj in dropped)


def test_a_backup_that_was_replaced_has_no_known_age(tmp_path):
    (backup := tmp_path / "shop.yaml").write_text("new")
    matched.note(str(backup), time := now().replace(microsecond=0))
    assert matched.time_of(str(backup)) == time
    backup.write_text("old")
    assert matched.time_of(str(backup)) is None
