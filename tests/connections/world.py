# SPDX-License-Identifier: GPL-3.0-or-later
"""A kubeconfig and the servers that it names, to be tried with kubectl and with the collection."""

import base64
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from unittest import mock

import trustme
import yaml
from ansible_collections.knops.knative.plugins.module_utils._cluster import notices
from ansible_collections.knops.knative.plugins.module_utils._cluster.client import Cluster
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError

from tests.cluster.programs import program
from tests.connections import servers

AUTHORITY = trustme.CA()
V1 = "client.authentication.k8s.io/v1"
_PLUGIN = """\
import json, os, sys, time
request = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
with open({log!r}, "a") as log:
    print(json.dumps(request["spec"]), file=log)
runs = len(open({log!r}).readlines())
status = {{"token": "from-plugin"}}
{code}
print(json.dumps({{"apiVersion": request["apiVersion"], "kind": "ExecCredential", "status": status}}))
"""


def b64(data):
    return base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()


class World(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.path = folder, folder / "config"
        self.api = self.enter_context(servers.Api(servers.tls_for(AUTHORITY)))
        self.proxy = self.provider = None
        self.cluster = {
            "server": self.api.url,
            "certificate-authority": self.file("ca.pem", AUTHORITY.cert_pem.bytes()),
        }
        self.user = {"token": "plain"}
        self.environ = {"HOME": str(folder), "PATH": os.environ["PATH"], "KUBECONFIG": str(self.path)}
        self.warnings, self.error = [], None

    def file(self, name, content):
        """Its name, which a kubeconfig starts at its own folder."""
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def document(self):
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "one",
            "contexts": [{"name": "one", "context": {"cluster": "one", "user": "me"}}],
            "clusters": [{"name": "one", "cluster": self.cluster}],
            "users": [{"name": "me", "user": self.user}],
        }

    def write(self):
        if not self.path.exists():
            self.path.write_text(yaml.safe_dump(self.document()))

    def serve(self, tls):
        self.api = self.enter_context(servers.Api(tls))
        self.cluster["server"] = self.api.url

    def start_proxy(self, scheme, login=""):
        tls = servers.tls_for(AUTHORITY) if scheme == "https" else None
        self.proxy = self.enter_context(servers.Proxy(self.api.port, tls))
        return f"{scheme}://{login}127.0.0.1:{self.proxy.port}"

    def certificate(self):
        issued = AUTHORITY.issue_cert("client.test")
        return issued.cert_chain_pems[0].bytes().decode(), issued.private_key_pem.bytes().decode()

    def plugin(self, code="", **fields):
        """An exec entry. The code may change status, and knows the number of runs."""
        self.file("plugin", f"#!{sys.executable} -S\n" + _PLUGIN.format(log=str(self.folder / "runs"), code=code))
        (self.folder / "plugin").chmod(0o700)
        return {"apiVersion": V1, "command": "./plugin", "interactiveMode": "IfAvailable", **fields}

    @property
    def plugin_runs(self):
        log = self.folder / "runs"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def oidc(self):
        """Make the user one whose ID token has expired. Returns the provider's settings."""
        self.provider = self.enter_context(servers.Provider(servers.tls_for(AUTHORITY)))
        config = {
            "idp-issuer-url": self.provider.url + "/realm/",
            "idp-certificate-authority-data": b64(AUTHORITY.cert_pem.bytes()),
            "client-id": "cli",
            "client-secret": self.provider.secret,
            "id-token": servers.id_token("id-0", -60),
            "refresh-token": "refresh-0",
        }
        self.user = {"auth-provider": {"name": "oidc", "config": config}}
        return config

    def kubectl(self):
        """Whether kubectl can ask the server for its version."""
        self.write()
        done = subprocess.run(
            [program("kubectl"), "version"], env=self.environ, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        self.error = done.stderr
        return done.returncode == 0

    def knops(self, **params):
        """Whether we can."""
        self.write()
        with mock.patch.dict(os.environ, self.environ, clear=True), notices.collecting(None) as told:
            try:
                with Cluster(params, "source") as cluster:
                    cluster.read("/version", "read the version")
                self.error = None
            except KnopsError as error:
                self.error = str(error)
        self.warnings = list(told.warnings)
        return self.error is None

    def connect(self):
        self.write()
        return self.enter_context(Cluster({"kubeconfig": str(self.path)}, "source"))

    def seen(self):
        """What the servers learned of the client. Empty where the API server was asked nothing."""
        if not self.api.requests:
            return {}
        request = self.api.requests[-1]
        names = {name.lower() for name in request.headers if name.lower().startswith("impersonate-")}
        found = {
            "path": request.path.partition("?")[0],
            # Of an ID token, the last part is its name.
            "authorization": (request.headers["Authorization"] or "").rpartition(".")[2],
            "certificate": request.certificate,
            "proxy": self.proxy and set(self.proxy.asked),
            "plugin": bool(self.plugin_runs),
            **{name: [v.encode("latin-1").decode() for v in request.headers.get_all(name)] for name in names},
        }
        return {name: value for name, value in found.items() if value}
