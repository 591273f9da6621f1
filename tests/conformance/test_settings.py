"""What Knative does when config-defaults or config-domain change under a running Service."""

from tests.cluster import settings
from tests.support.knative import LATEST, ready, to


def resources(obj):
    return obj["spec"]["template"]["spec"]["containers"][0]["resources"]


def test_a_new_default_reaches_the_service_and_not_its_configuration(source, namespace):
    first = source.deploy(namespace, "app", "dev.local/app:1")

    with settings.default_memory_request(source, namespace, "64Mi"):
        source.set_traffic(namespace, "app", to(LATEST, 100, "now"))
        found = source.snapshot(namespace, "app")

    assert (resources(found.service), resources(found.configuration)) == ({"requests": {"memory": "64Mi"}}, {})
    assert list(found.revisions) == [first]


def test_a_selector_in_config_domain_makes_a_service_cluster_local(source, namespace):
    source.deploy(namespace, "open", "dev.local/app:1")
    source.deploy(namespace, "closed", "dev.local/app:1", metadata={"labels": {"wall": namespace}})

    with settings.private_by_label(source, namespace, "wall", namespace):
        source.wait("Service", namespace, "closed", lambda s: ready(s) and ".svc." in s["status"]["url"])
        assert ".svc." not in source.get("Service", namespace, "open")["status"]["url"]
