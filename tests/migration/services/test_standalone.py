# SPDX-License-Identifier: GPL-3.0-or-later
"""Configurations and Routes that no Service owns, and traffic that crosses between Services."""

import yaml

from tests.support import histories, modules
from tests.support.knative import KNATIVE, image_of, manifest, ready, split, template, to
from tests.support.move import outcomes


def configure(cluster, namespace, name, image):
    if cluster.get("Configuration", namespace, name):
        cluster.patch("Configuration", namespace, name, {"spec": {"template": template(image)}})
    else:
        cluster.create(manifest("Configuration", name, {"template": template(image)}), namespace)
    return cluster.wait("Configuration", namespace, name, ready)["status"]["latestReadyRevisionName"]


def test_a_route_over_two_configurations(source, target, namespace, move):
    for name, version in (("blue", 1), ("blue", 2), ("blue", 3), ("green", 1)):
        configure(source, namespace, name, f"dev.local/{name}:{version}")
    traffic = [to("blue-00001", 20, "old"), *({"configurationName": n, "percent": 40} for n in ("blue", "green"))]
    source.create(manifest("Route", "front", {"traffic": traffic}), namespace)
    first = split(source.wait("Route", namespace, "front", ready))
    backup = move.backup()

    result = move.run(src=backup)

    made = ["blue", "green", "front", namespace]
    assert outcomes(result) | outcomes(result, "objects") == dict.fromkeys(made, "created")
    assert split(target.get("Route", namespace, "front")) == first
    assert target.list("Service", namespace) == []
    move.assert_settled(src=backup)

    configure(source, namespace, "blue", "dev.local/blue:4")
    configure(source, namespace, "blue", "dev.local/slow:5")
    second = split(source.wait("Route", namespace, "front", lambda route: ("blue-00005", 40, "") in split(route)))
    move.run()
    assert move.recorder.splits("front") == [first, second]
    move.assert_settled()
    for version in (6, 7):
        made = configure(target, namespace, "blue", f"dev.local/next:{version}")
        assert image_of(target.get("Revision", namespace, made)) == f"dev.local/next:{version}"
    owner = target.get("Configuration", namespace, "blue")["metadata"]["uid"]
    revisions = target.list("Revision", namespace, f"{KNATIVE}configuration=blue")
    assert {revision["metadata"]["ownerReferences"][0]["uid"] for revision in revisions} == {owner}


def test_traffic_to_another_services_revision_is_restored_or_refused_by_name(source, target, namespace, move):
    histories.one_deploy(source, namespace, "lender")
    histories.one_deploy(source, namespace, "app")
    backup = move.backup()
    # Only releases before 1.21 let a source get this way.
    document = yaml.safe_load(backup.read_text())
    document["services"][0]["manifest"]["spec"]["traffic"] = [to("lender-00001", 100)]
    backup.write_text(yaml.safe_dump(document, sort_keys=False))

    result = modules.attempt("kn_import", **move.options(src=backup, verify=True))

    target.deploy(namespace, "probe", "dev.local/app:1", traffic=[to("lender-00001", 100)])
    if ready(target.get("Service", namespace, "probe")):
        assert outcomes(result) == {"app": "created", "lender": "created"}
        assert move.recorder.splits("app") == [[("lender-00001", 100, "")]]
        move.assert_settled(src=backup)
    else:
        assert outcomes(result) == {"app": "failed", "lender": "created"}
        assert "lender-00001" in result["msg"]
