"""A small Kubernetes client for tests. It shares no code with the collection, so it can judge it."""

import json
import math
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from kubernetes import client, config
from urllib3.util import create_urllib3_context, resolve_cert_reqs

SERVING = "serving.knative.dev/v1"
RBAC = "rbac.authorization.k8s.io/v1"
ADMISSION = "admissionregistration.k8s.io/v1"
# OpenSSL may be set to prefer P-384, which makes a handshake several times as costly.
CHEAP_CURVE = "prime256v1"

# "Service" is Knative's. Name the core one "v1/Service", and any other kind "GROUP/VERSION/Kind".
VERSIONS = {
    **dict.fromkeys(["Service", "Configuration", "Revision", "Route"], SERVING),
    **dict.fromkeys(["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"], RBAC),
    **dict.fromkeys(["Broker", "Trigger"], "eventing.knative.dev/v1"),
    **dict.fromkeys(["InMemoryChannel", "Subscription"], "messaging.knative.dev/v1"),
    **dict.fromkeys(["SinkBinding", "PingSource", "KafkaSource"], "sources.knative.dev/v1"),
    "Sequence": "flows.knative.dev/v1",
    "EventPolicy": "eventing.knative.dev/v1alpha1",
    "NetworkPolicy": "networking.k8s.io/v1",
    "Deployment": "apps/v1",
    "DomainMapping": "serving.knative.dev/v1beta1",
    "ClusterDomainClaim": "networking.internal.knative.dev/v1alpha1",
    "CustomResourceDefinition": "apiextensions.k8s.io/v1",
}


class ApiError(Exception):
    def __init__(self, status, message):
        super().__init__(f"{status}: {message}")
        self.status = status


def plural(kind):
    name = kind.lower()
    if name.endswith("y"):
        return name[:-1] + "ies"
    return name + ("es" if name.endswith("s") else "s")


def path_of(kind, namespace=None, name=None):
    version, _, kind = kind.rpartition("/")
    version = version or VERSIONS.get(kind, "v1")
    parts = ["/api" if version == "v1" else "/apis", version]
    if namespace:
        parts += ["namespaces", namespace]
    return "/".join([*parts, plural(kind), *([name] if name else [])])


def until(check, what, timeout=120):
    """The first true value of check(). `what` names it in the failure, and may be a function."""
    deadline, pause = time.monotonic() + timeout, 0.03
    while not (value := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(pause)
        pause = min(pause * 1.4, 0.4)
    return value


def _use_one_tls_context(pool):
    """urllib3 would make one for each connection, and read the certificates again."""
    tls = create_urllib3_context(cert_reqs=resolve_cert_reqs(pool.cert_reqs))
    tls.set_ecdh_curve(CHEAP_CURVE)
    if pool.ca_certs:
        tls.load_verify_locations(pool.ca_certs)
    else:
        tls.load_default_certs()
    if pool.cert_file:
        tls.load_cert_chain(pool.cert_file, pool.key_file)
    pool.conn_kw["ssl_context"] = tls
    pool.ca_certs = pool.cert_file = pool.key_file = None


class Api:
    """The current context of a kubeconfig. Pass namespace=None for kinds that have none, or to list in all."""

    def __init__(self, kubeconfig):
        self.kubeconfig = str(Path(kubeconfig).absolute())
        self._settings = client.Configuration()
        config.load_kube_config(self.kubeconfig, client_configuration=self._settings, persist_config=False)
        self._settings.connection_pool_maxsize = 64
        self.server = self._settings.host
        self._pool = client.ApiClient(self._settings).rest_client.pool_manager.connection_from_url(self.server)
        if self._pool.scheme == "https":
            _use_one_tls_context(self._pool)
        self._prefix, self._login, self._logged_in_at = urlsplit(self.server).path, {}, -math.inf

    def send(self, method, url, body=None, headers=None, stream=False):
        """urllib3's response, whatever its status."""
        return self._pool.urlopen(
            method,
            self._prefix + url,
            body=body,
            headers=self._credentials() | {key.lower(): value for key, value in (headers or {}).items()},
            preload_content=not stream,
            retries=False,
            timeout=None if stream else 60,
        )

    def _credentials(self):
        """The client library reads the whole kubeconfig again whenever it is asked."""
        if time.monotonic() > self._logged_in_at + 30:
            self._login = {s["key"].lower(): s["value"] for s in self._settings.auth_settings().values() if s["value"]}
            self._logged_in_at = time.monotonic()
        return self._login

    def connect(self):
        """A connection of its own to the server."""
        connection = self._pool._new_conn()
        connection.connect()
        return connection

    def call(self, method, path, body=None, content_type="application/json", **query):
        url = f"{path}?{urlencode(query)}" if query else path
        data = None if body is None else json.dumps(body)
        # The API server sheds load with 429, for instance while it fills the cache of a new kind.
        for _ in range(30):
            reply = self.send(method, url, data, {"Content-Type": content_type})
            if reply.status != 429:
                break
            time.sleep(1)
        if reply.status >= 400:
            is_json = "json" in reply.headers.get("Content-Type", "")
            raise ApiError(reply.status, reply.json().get("message") if is_json else reply.data.decode())
        return reply.json()

    def get(self, kind, namespace, name):
        """The object, or None."""
        try:
            return self.call("GET", path_of(kind, namespace, name))
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def list(self, kind, namespace=None, selector=""):
        return self.call("GET", path_of(kind, namespace), labelSelector=selector)["items"]

    def create(self, obj, namespace=None, **query):
        namespace = namespace or obj["metadata"].get("namespace")
        return self.call("POST", path_of(f"{obj['apiVersion']}/{obj['kind']}", namespace), obj, **query)

    def ensure(self, obj, namespace=None):
        """Create the object unless one of its name is there."""
        try:
            self.create(obj, namespace)
        except ApiError as error:
            if error.status != 409:
                raise

    def patch(self, kind, namespace, name, patch, **query):
        """A dict is a merge patch, a list a JSON patch. A name may end in a subresource: "app/status"."""
        style = "json" if isinstance(patch, list) else "merge"
        return self.call("PATCH", path_of(kind, namespace, name), patch, f"application/{style}-patch+json", **query)

    def delete(self, kind, namespace, name, propagation="Background"):
        """Start to delete the object, if it is there."""
        try:
            self.call("DELETE", path_of(kind, namespace, name), {"propagationPolicy": propagation})
        except ApiError as error:
            if error.status != 404:
                raise

    def wait(self, kind, namespace, name, check=bool, timeout=120):
        """The object, once it exists and check(object) is true."""
        found = None

        def passes():
            nonlocal found
            found = self.get(kind, namespace, name)
            return found and check(found)

        until(passes, lambda: f"{kind} {namespace}/{name}, which has {found and found.get('status')}", timeout)
        return found

    def wait_gone(self, kind, namespace, name, timeout=120):
        until(lambda: not self.get(kind, namespace, name), f"the end of {kind} {namespace}/{name}", timeout)
