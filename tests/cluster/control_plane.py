"""One cluster: real etcd, API server and controller manager, then the stand-in for Knative."""

import base64
import secrets
import sys

import trustme
import urllib3
import yaml

from tests.cluster import crds
from tests.cluster.api import ADMISSION, SERVING, Api, ApiError
from tests.cluster.processes import free_ports
from tests.cluster.programs import program
from tests.cluster.settings import STAND_IN, SYSTEM

CONTROLLER = f"system:serviceaccount:{SYSTEM}:controller"


def write_kubeconfig(path, name, cluster, user):
    path.touch(0o600)
    document = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": name,
        "clusters": [{"name": name, "cluster": cluster}],
        "users": [{"name": name, "user": user}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
    }
    path.write_text(yaml.safe_dump(document))
    return path


def encoded(authority):
    return base64.b64encode(authority.cert_pem.bytes()).decode()


def start_kubernetes(processes, kubeconfig):
    """Start etcd and the API server, write the admin's kubeconfig, and return a client once it answers."""
    home = processes.folder
    etcd_port, peer_port, port = free_ports(3)
    authority = trustme.CA()
    authority.cert_pem.write_to_path(home / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(home / "server.pem")
    trustme.CA().private_key_pem.write_to_path(home / "signing.pem")
    tokens = {user: secrets.token_hex(16) for user in (f"{home.name}-admin", CONTROLLER)}
    (home / "tokens").write_text("".join(f"{token},{user},{user},system:masters\n" for user, token in tokens.items()))
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority-data": encoded(authority)}
    for path, token in zip((kubeconfig, home / "controller.kubeconfig"), tokens.values(), strict=True):
        write_kubeconfig(path, home.name, cluster, {"token": token})

    etcd = f"http://127.0.0.1:{etcd_port}"
    processes.start(
        "etcd",
        program("etcd"),
        f"--data-dir={home / 'etcd'}",
        f"--listen-client-urls={etcd}",
        f"--advertise-client-urls={etcd}",
        f"--listen-peer-urls=http://127.0.0.1:{peer_port}",
        "--unsafe-no-fsync",
    )
    processes.start(
        "kube-apiserver",
        program("kube-apiserver"),
        f"--etcd-servers={etcd}",
        f"--secure-port={port}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.96.0.0/16",
        f"--tls-cert-file={home / 'server.pem'}",
        f"--tls-private-key-file={home / 'server.pem'}",
        f"--token-auth-file={home / 'tokens'}",
        "--authorization-mode=RBAC",
        "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
        "--service-account-issuer=https://local.invalid",
        f"--service-account-key-file={home / 'signing.pem'}",
        f"--service-account-signing-key-file={home / 'signing.pem'}",
        "--enable-priority-and-fairness=false",
        "--feature-gates=WatchList=false",  # Streaming lists need a newer etcd.
    )
    api = Api(kubeconfig)
    processes.wait(lambda: _succeeds(lambda: api.send("GET", "/readyz").status == 200), "the API server")
    return api


def start_knative(processes, api, settings):
    """Add the stand-in, with settings such as {"config-domain": {...}}, and Kubernetes' own controllers."""
    home = processes.folder
    crds.install(api, crds.SERVING_KINDS + crds.EVENTING_KINDS)
    api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": SYSTEM}})
    for name, data in (settings | {STAND_IN: {}}).items():
        api.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}, SYSTEM)
    [port] = free_ports(1)
    processes.start("stand-in", sys.executable, "-m", "tests.cluster.standin", home, port)
    # After the definitions: the garbage collector looks for new kinds only twice a minute.
    processes.start(
        "kube-controller-manager",
        program("kube-controller-manager"),
        f"--kubeconfig={api.kubeconfig}",
        "--controllers=garbagecollector,namespace,serviceaccount",
        "--leader-elect=false",
        "--secure-port=0",
        "--kube-api-qps=200",
        "--kube-api-burst=400",
    )
    authority = base64.b64encode((home / "ca.pem").read_bytes()).decode()
    api.create(_webhook("Validating", "validation.webhook", f"https://127.0.0.1:{port}/validate", authority))
    api.create(_webhook("Mutating", "webhook", f"https://127.0.0.1:{port}/default", authority))
    probe = {
        "apiVersion": SERVING,
        "kind": "Service",
        "metadata": {"name": "probe"},
        "spec": {"template": {"spec": {"containers": [{"image": "dev.local/probe"}]}}},
    }
    processes.wait(
        lambda: _succeeds(lambda: "traffic" in api.create(probe, "default", dryRun="All")["spec"]), "Knative"
    )


def _webhook(flavour, name, url, authority):
    name += ".serving.knative.dev"
    rule = {
        "apiGroups": ["serving.knative.dev"],
        "apiVersions": ["v1"],
        "operations": ["CREATE", "UPDATE"],
        "resources": ["services", "configurations", "revisions", "routes"],
    }
    hook = {
        "name": name,
        "clientConfig": {"url": url, "caBundle": authority},
        "rules": [rule],
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "timeoutSeconds": 30,
    }
    kind = f"{flavour}WebhookConfiguration"
    return {"apiVersion": ADMISSION, "kind": kind, "metadata": {"name": name}, "webhooks": [hook]}


def _succeeds(attempt):
    try:
        return attempt()
    except (ApiError, urllib3.exceptions.HTTPError):
        return False
