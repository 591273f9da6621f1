# SPDX-License-Identifier: GPL-3.0-or-later

import pytest
from ansible_collections.knops.knative.plugins.module_utils._cluster.transport import Transport

from tests.cluster import crds
from tests.support.move import Move, thing


@pytest.fixture(autouse=True)
def quick_handshakes(monkeypatch):
    """Each run opens dozens of connections, and OpenSSL may be set to prefer P-384, at many times the cost of P-256.

    tests/connections and the playbooks leave the choice to OpenSSL.
    """
    usual = Transport._tls

    def with_p256(transport, certificate):
        tls = usual(transport, certificate)
        tls.set_ecdh_curve("prime256v1")
        return tls

    monkeypatch.setattr(Transport, "_tls", with_p256)


@pytest.fixture
def move(source, target, namespace, proxy, recorder, tmp_path):
    return Move(source, target, namespace, proxy(target), recorder, tmp_path)


@pytest.fixture(scope="session")
def made_up(source, target):
    """made_up(kind, name, **fields): an object of one of two kinds that nobody has heard of, Gadget and Gizmo."""
    for kind in ("Gadget", "Gizmo"):
        definition = crds.definition(kind, "made-up.example/v1")
        for cluster in (source, target):
            cluster.ensure(definition)
            cluster.wait("CustomResourceDefinition", None, definition["metadata"]["name"], crds.established)
    return lambda kind, name, **fields: thing(kind, name, **fields) | {"apiVersion": "made-up.example/v1"}


@pytest.fixture(scope="session")
def kettles(source, target):
    """A kind of event source from outside Knative."""
    definition = crds.definition("Kettle", "tests.example/v1")
    definition["metadata"]["labels"] = {"duck.knative.dev/source": "true"}
    for cluster in (source, target):
        cluster.ensure(definition)
        cluster.wait("CustomResourceDefinition", None, definition["metadata"]["name"], crds.established)
