"""Fixtures for the tests that need real pods and an ingress. README.md beside this file says how to run them."""

import os

import pytest

from tests.pods.callers import Ingress
from tests.support.move import Move

NEEDED = ("SOURCE_KUBECONFIG", "TARGET_KUBECONFIG", "SOURCE_INGRESS", "TARGET_INGRESS", "TEST_IMAGE")


@pytest.fixture(scope="session", autouse=True)
def clusters_with_pods():
    if missing := [name for name in NEEDED if not os.environ.get(name)]:
        pytest.skip(f"NOT TESTED: real pods, requests and events. Set {', '.join(missing)}.")


@pytest.fixture(scope="session")
def image():
    """An image that both clusters can pull, and that behaves as tests/pods/app does."""
    return os.environ["TEST_IMAGE"]


@pytest.fixture(scope="session")
def source_ingress(source):
    return Ingress(source, os.environ["SOURCE_INGRESS"])


@pytest.fixture(scope="session")
def target_ingress(target):
    return Ingress(target, os.environ["TARGET_INGRESS"])


@pytest.fixture
def move(source, target, namespace, proxy, recorder, tmp_path):
    return Move(source, target, namespace, proxy(target), recorder, tmp_path)
