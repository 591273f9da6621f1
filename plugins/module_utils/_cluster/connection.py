# SPDX-License-Identifier: GPL-3.0-or-later
"""Turn a task's connection options, or else the environment, into one context."""

from __future__ import annotations

import os
from collections.abc import Mapping
from urllib.parse import urlsplit

from .._errors import KnopsError
from .._model.objects import Object
from . import kubeconfig
from .kubeconfig import Context

_IN_POD = "/var/run/secrets/kubernetes.io/serviceaccount/"
# Each option's variables, after "K8S_AUTH_". The second names are the ones that AWX sets.
_VARIABLES = {
    "kubeconfig": ("KUBECONFIG",),
    "context": ("CONTEXT",),
    "host": ("HOST",),
    "api_key": ("API_KEY",),
    "ca_cert": ("CA_CERT", "SSL_CA_CERT"),
    "client_cert": ("CLIENT_CERT", "CERT_FILE"),
    "client_key": ("CLIENT_KEY", "KEY_FILE"),
    "validate_certs": ("VALIDATE_CERTS", "VERIFY_SSL"),
    "proxy": ("PROXY",),
    "no_proxy": ("NO_PROXY",),
    "impersonate_user": ("IMPERSONATE_USER",),
    "impersonate_groups": ("IMPERSONATE_GROUPS",),
}


def resolve(params: Object, environ: Mapping[str, str]) -> Context:
    options = {name: params[name] for name in _VARIABLES if params.get(name) not in (None, "", [], {})}
    if "kubeconfig" not in options and "host" not in options:
        ambient = _from_variables(environ)
        if "context" in options:
            # A context was asked for: one variable must not send it, or its credentials, somewhere else.
            ambient = {name: ambient[name] for name in ("kubeconfig", "proxy", "no_proxy") if name in ambient}
        options = {**ambient, **options}
    if "kubeconfig" in options:
        context = kubeconfig.load(options["kubeconfig"], options.get("context"))
    elif "host" in options:
        context = Context()
    else:
        context = _ambient(options.get("context"), environ)
    _override(context, options)
    _check_server(context)
    return context


def _from_variables(environ: Mapping[str, str]) -> Object:
    found: Object = {
        option: environ["K8S_AUTH_" + name]
        for option, names in _VARIABLES.items()
        for name in names
        if environ.get("K8S_AUTH_" + name)
    }
    if "validate_certs" in found:
        found["validate_certs"] = found["validate_certs"].lower() not in ("false", "no", "off", "0", "n", "f")
    if "impersonate_groups" in found:
        found["impersonate_groups"] = found["impersonate_groups"].split(",")
    return found


def _ambient(context: str | None, environ: Mapping[str, str]) -> Context:
    usual = os.path.expanduser("~/.kube/config")
    if environ.get("KUBECONFIG") or os.path.exists(usual):
        return kubeconfig.load(environ.get("KUBECONFIG") or usual, context)
    host = environ.get("KUBERNETES_SERVICE_HOST")
    if context or not host or not os.path.exists(_IN_POD + "token"):
        wanted = f"holds the context {context}" if context else "says which cluster to use"
        raise KnopsError(f"No kubeconfig {wanted}: set kubeconfig, or host and api_key, or the variable KUBECONFIG.")
    with open(_IN_POD + "namespace", encoding="utf-8") as file:
        namespace = file.read().strip()
    server = f"https://{f'[{host}]' if ':' in host else host}:{environ.get('KUBERNETES_SERVICE_PORT', '443')}"
    cluster = {"server": server, "certificate-authority": _IN_POD + "ca.crt"}
    return Context("", namespace, cluster, {"tokenFile": _IN_POD + "token"})


def _override(context: Context, options: Object) -> None:
    if "api_key" in options:
        context.user = {"token": options["api_key"]}
    if "validate_certs" in options:
        context.cluster["insecure-skip-tls-verify"] = not options["validate_certs"]
    for option, entry, name in (
        ("host", context.cluster, "server"),
        ("ca_cert", context.cluster, "certificate-authority"),
        ("proxy", context.cluster, "proxy-url"),
        ("no_proxy", context.cluster, "no-proxy"),
        ("client_cert", context.user, "client-certificate"),
        ("client_key", context.user, "client-key"),
        ("impersonate_user", context.user, "as"),
        ("impersonate_groups", context.user, "as-groups"),
    ):
        if option in options:
            entry[name] = options[option]
            entry.pop(name + "-data", None)


def _check_server(context: Context) -> None:
    server = str(context.cluster.get("server") or "").strip().rstrip("/")
    server = server if "://" in server else "https://" + server
    try:
        parts = urlsplit(server)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise KnopsError("The cluster's address is no URL: set host, or the kubeconfig's server, to https://HOST:PORT.")
    context.cluster["server"] = server


def shown(url: str) -> str:
    """A URL without the password that it may hold."""
    scheme, _separator, rest = url.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2]}"
