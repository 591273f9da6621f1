# SPDX-License-Identifier: GPL-3.0-or-later

import threading

import pytest
from ansible_collections.knops.knative.plugins.module_utils._cluster.transport import Transport

from tests.cluster import crds
from tests.cluster.api import CHEAP_CURVE
from tests.support.move import Move, thing


@pytest.fixture(autouse=True)
def shared_connections(monkeypatch):
    """The runs of one test use each other's open connections, since each would shake hands dozens of times.

    tests/connections and the playbooks judge how the collection connects.
    """
    managers, lock, usual_tls = {}, threading.Lock(), Transport._tls

    def cheap_tls(transport, certificate):
        tls = usual_tls(transport, certificate)
        tls.set_ecdh_curve(CHEAP_CURVE)
        return tls

    def shared(transport, certificate):
        way = repr(transport._context.cluster), transport._proxy, certificate
        with lock:
            if way not in managers:
                managers[way] = transport._new_manager(certificate)
            return managers[way]

    monkeypatch.setattr(Transport, "_tls", cheap_tls)
    monkeypatch.setattr(Transport, "_manager", shared)
    yield
    for manager in managers.values():
        manager.clear()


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
