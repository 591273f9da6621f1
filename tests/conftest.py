"""Fixtures for tests that need clusters. docs/contributing.md describes them."""

import functools
import gc
import os
import secrets
import signal
import sys
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.cluster import crds  # noqa: E402
from tests.cluster.api import Api  # noqa: E402
from tests.cluster.registry import Registry  # noqa: E402
from tests.support import shared_pair  # noqa: E402
from tests.support.knative import Cluster  # noqa: E402
from tests.support.proxy import Proxy  # noqa: E402
from tests.support.recorder import Recorder  # noqa: E402
from tests.support.tenant import tenant_kubeconfig  # noqa: E402

KUBECONFIGS = ("SOURCE_KUBECONFIG", "TARGET_KUBECONFIG")


def given_clusters():
    return [name for name in KUBECONFIGS if os.environ.get(name)]


def pytest_configure(config):
    # A background job ignores SIGINT, and so would the programs that tests send Ctrl-C to.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    # Container images often set this, and each of a thousand Ansible tasks would then compile the collection anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    if len(given_clusters()) == 1:
        raise pytest.UsageError("Set both SOURCE_KUBECONFIG and TARGET_KUBECONFIG, or neither.")
    if not hasattr(config, "workerinput"):
        shared_pair.reserve()
        config.add_cleanup(shared_pair.stop)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a module's namespaces run in one worker, which then sets those up once."""
    for item in items:
        if "module_namespace" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    # The longest go first, so that no core is idle at the end.
    items.sort(key=lambda item: item.path.parent.name != "runbooks")


def pytest_collection_finish():
    # What has been imported stays to the end, so the collector need never look at it.
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_report_header():
    if given_clusters():
        return "clusters: " + " and ".join(os.environ[name] for name in KUBECONFIGS)
    return "clusters: local, with a stand-in for Knative (started on first use)"


@pytest.fixture(scope="session")
def cluster_settings():
    """SOURCE_KUBECONFIG, TARGET_KUBECONFIG and, if there is one, TEST_REGISTRY."""
    if given_clusters():
        return {name: os.environ[name] for name in (*KUBECONFIGS, "TEST_REGISTRY") if name in os.environ}
    return shared_pair.start()


def connect(kubeconfig):
    cluster = Cluster(kubeconfig)
    crds.install(cluster, crds.EVENTING_KINDS)
    return cluster


@pytest.fixture(scope="session")
def source(cluster_settings):
    return connect(cluster_settings["SOURCE_KUBECONFIG"])


@pytest.fixture(scope="session")
def target(cluster_settings):
    return connect(cluster_settings["TARGET_KUBECONFIG"])


@pytest.fixture(scope="session")
def registry(cluster_settings):
    if "TEST_REGISTRY" not in cluster_settings:
        pytest.skip("NOT TESTED: digests. Set TEST_REGISTRY to a registry that both clusters reach.")
    return Registry(cluster_settings["TEST_REGISTRY"])


def namespaces(source, target):
    names = []

    def new(at=(source,)):
        name = f"knops-test-{secrets.token_hex(4)}"
        names.append(name)
        for cluster in at:
            cluster.ensure_namespace(name)
        return name

    yield new
    # Deleting a namespace is costly, and the local clusters are thrown away whole.
    for name in names if given_clusters() else ():
        for cluster in (source, target):
            cluster.delete("Namespace", None, name)


@pytest.fixture
def new_namespace(source, target):
    """new_namespace(at=[source]): a fresh name, created at those clusters and removed from both afterwards."""
    yield from namespaces(source, target)


@pytest.fixture(scope="module")
def module_namespace(source, target):
    """As new_namespace, for fixtures that a module's tests share."""
    yield from namespaces(source, target)


@pytest.fixture
def namespace(new_namespace):
    """A namespace that exists at the source and not yet at the target."""
    return new_namespace()


@pytest.fixture
def recorder(target, namespace):
    """Every split and URL of the target's Routes in the namespace, from the start of the test."""
    with Recorder(target, namespace) as running:
        yield running


@pytest.fixture
def proxy(tmp_path):
    """proxy(cluster or kubeconfig, **options): a running Proxy."""
    # For this test alone: the server closes a connection that has long been idle, perhaps just as it is used again.
    upstream = functools.cache(Api)

    def start(to, **options):
        return stack.enter_context(Proxy(upstream(getattr(to, "kubeconfig", to)), tmp_path, **options))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def tenant(tmp_path):
    """tenant(cluster, namespace, rules, cluster_rules=()): a kubeconfig with just those rights."""
    return lambda cluster, namespace, *rules, **more: tenant_kubeconfig(cluster, namespace, tmp_path, *rules, **more)
